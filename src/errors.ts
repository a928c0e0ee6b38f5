export interface ErrorDetails {
  /** What to do about it, written so that a person or a model can act on it. */
  hint?: string;
  cause?: unknown;
}

/**
 * Makes `instanceof` hold for errors of this class from any copy of Pawl. A tool module imports a copy of its own
 * when its host is the command or a bundled app.
 */
export function recognizeAcrossCopies(type: { prototype: Error }, name: string): void {
  const mark = Symbol.for(`pawl.${name}`);
  Object.defineProperty(type.prototype, mark, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      // A subclass inherits this method, and is not meant by the mark.
      if (this !== type) return Function.prototype[Symbol.hasInstance].call(this, value);
      return typeof value === "object" && value !== null && mark in value;
    },
  });
}

/** Every failure that Pawl expects. `code` is stable and meant for programs; `message` names the cause. */
export class PawlError extends Error {
  override readonly name: string = "PawlError";
  readonly code: string;
  readonly hint: string | undefined;

  constructor(code: string, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
  }
}
recognizeAcrossCopies(PawlError, "PawlError");

export function hasCode(thrown: unknown, ...codes: string[]): thrown is PawlError {
  return thrown instanceof PawlError && codes.includes(thrown.code);
}

/** The text of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown === "object" && thrown !== null && "message" in thrown && typeof thrown.message === "string") {
    return thrown.message;
  }
  try {
    return String(thrown);
  } catch {
    return "an error that cannot be shown";
  }
}

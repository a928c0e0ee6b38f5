export interface ErrorDetails {
  /** What to do about it, written so that a person or a model can act on it. */
  hint?: string;
  cause?: unknown;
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

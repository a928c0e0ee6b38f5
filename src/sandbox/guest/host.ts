import type { GuestCalls, HostCalls, Plain } from "../bridge.ts";

/** Handed over once, while the image is built, and then hidden from programs. */
export const host: HostCalls & Partial<GuestCalls> = Reflect.get(globalThis, "pawlBridge");
Reflect.deleteProperty(globalThis, "pawlBridge");

export const limits: { maxValueBytes: number; maxLogBytes: number } = { maxValueBytes: 0, maxLogBytes: 0 };

/** Calls a service of the worker's, and throws what that threw. */
export function service<Result extends Plain>(name: string, a?: Plain, b?: Plain, c?: Plain): Result {
  try {
    return host.service(name, a, b, c) as Result;
  } catch (failure) {
    const [kind, code, ...message] = (failure as Error).message.split("\n");
    if (code === undefined) throw failure;
    const error = new (kind === "RangeError" ? RangeError : kind === "TypeError" ? TypeError : Error)(
      message.join("\n"),
    );
    throw code ? Object.assign(error, { code }) : error;
  }
}

/** Adds members as the language's own are added: replaceable, and not enumerable. */
export function define(target: object, members: Record<string, unknown>): void {
  for (const name of Object.keys(members)) {
    Object.defineProperty(target, name, { value: members[name], writable: true, configurable: true });
  }
}

/**
 * An empty dictionary that no program can plant anything on. Its prototype is its own, because two objects with one
 * prototype and the same keys share a shape, which QuickJS then copies whole at each new key.
 */
export function table<Key extends PropertyKey, Value>(): Record<Key, Value | undefined> {
  return Object.create(Object.create(null));
}

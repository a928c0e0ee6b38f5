import { define as put } from "../../values/intrinsics.ts";
import { kindOf } from "../../values/kind.ts";

type Fields = Record<string, unknown>;
type ViewClass = new (buffer: unknown, offset: number, length: number) => object;

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

function refuse(value: unknown): never {
  const shown = typeof value === "object" ? Object.prototype.toString.call(value) : String(value);
  throw new DOMException(`${shown} could not be cloned.`, "DataCloneError");
}

export function structuredClone(root: unknown): unknown {
  const copies = new Map<object, object>();
  /** Containers are filled from a queue, so that depth costs no stack. */
  const unfilled: (() => void)[] = [];

  function later<Copy>(copy: Copy, fill: (copy: Copy) => void): Copy {
    unfilled.push(() => fill(copy));
    return copy;
  }

  function binary(value: object): object {
    if (!ArrayBuffer.isView(value)) return (value as ArrayBuffer).slice(0);
    const Class: ViewClass = Reflect.get(globalThis, Reflect.get(value, Symbol.toStringTag));
    return new Class(clone(value.buffer), value.byteOffset, (value as Uint8Array).length ?? value.byteLength);
  }

  function error(value: Error): Error {
    const Class = ERRORS.find(({ name }) => name === value.name) ?? Error;
    return later(new Class(value.message), (copy) => {
      put(copy, "stack", value.stack, false);
      if ("cause" in value) put(copy, "cause", clone(value.cause), false);
    });
  }

  function shell(value: object): object {
    const kind = kindOf(value);
    switch (kind) {
      case "binary":
        return binary(value);
      case "error":
        return error(value as Error);
      case "boxed":
        return Object(clone(value.valueOf()));
      case "date":
        return new Date((value as Date).getTime());
      case "regexp":
        return new RegExp(value as RegExp);
      case "map":
        return later(new Map(), (copy) => {
          for (const [key, item] of value as Map<unknown, unknown>) copy.set(clone(key), clone(item));
        });
      case "set":
        return later(new Set(), (copy) => {
          for (const item of value as Set<unknown>) copy.add(clone(item));
        });
      case "array":
      case "object":
        return later(kind === "array" ? new Array((value as unknown[]).length) : {}, (copy) => {
          for (const key of Object.keys(value)) put(copy, key, clone((value as Fields)[key]));
        });
      default:
        return refuse(value);
    }
  }

  function clone(value: unknown): unknown {
    if (typeof value === "function" || typeof value === "symbol") refuse(value);
    if (typeof value !== "object" || value === null) return value;
    const copy = copies.get(value) ?? shell(value);
    copies.set(value, copy);
    return copy;
  }

  const result = clone(root);
  for (let fill = unfilled.pop(); fill; fill = unfilled.pop()) fill();
  return result;
}

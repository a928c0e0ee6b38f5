import { JSException, type JSValueHandle, type QuickJS } from "quickjs-wasi";
import type { Encoded } from "../../values/encoded.ts";
import type { Plain } from "../bridge.ts";

type Engine = ReturnType<QuickJS["_getExports"]>;

/** The scratch space holds two arguments, a length and a short text. */
const LENGTH_AT = 8;
const TEXT_AT = 12;
const TEXT_BYTES = 4096;

/**
 * Moves the values of every call in and out of a VM's memory. The library's general way makes several objects and an
 * allocation for each, which together cost a third of a short turn.
 */
export class Heap {
  readonly #vm: QuickJS;
  readonly #engine: Engine;
  #view: Buffer = Buffer.alloc(0);
  #scratch = 0;

  constructor(vm: QuickJS) {
    this.#vm = vm;
    this.#engine = vm._getExports();
  }

  /** To be called whenever the image has been loaded. */
  reset(): void {
    this.#scratch = this.#engine.wasm_malloc(TEXT_AT + TEXT_BYTES);
  }

  /** The memory's size, used or not. */
  get size(): number {
    return this.#bytes.length;
  }

  /**
   * Grows the memory in one step, if need be, so that `bytes` are free. The allocator would take many small steps, and
   * once the memory is large V8 collects all its garbage at each. Pages cost nothing until they are used.
   */
  reserve(bytes: number): void {
    if (bytes >= 1) this.#engine.wasm_free(this.#engine.wasm_malloc(Math.floor(bytes)));
  }

  /** Runs no code of the program's. */
  readonly toPlain = (handle: JSValueHandle): Plain => {
    if (this.#engine.qjs_is_string(handle.ptr)) return this.#read(handle);
    if (handle.isNumber) return handle.toNumber();
    if (handle.isBool) return handle.toBoolean();
    return handle.isObject && handle.className === "Uint8Array" ? handle.toUint8Array() : undefined;
  };

  /** Calls `fn(number, text)` and drops the result. Throws as `callFunction` does. */
  callWith(fn: JSValueHandle, self: JSValueHandle, number: number, text: Encoded): void {
    const engine = this.#engine;
    const second = this.#write(text);
    const first = engine.qjs_new_number(number);
    this.#bytes.writeUInt32LE(first, this.#scratch);
    this.#bytes.writeUInt32LE(second, this.#scratch + 4);
    const result = engine.qjs_call(fn.ptr, self.ptr, 2, this.#scratch);
    engine.qjs_free_value(first);
    engine.qjs_free_value(second);
    engine.qjs_free_value(this.#unlessThrown(result));
  }

  /** A view is emptied when the memory grows. */
  get #bytes(): Buffer {
    if (this.#view.length === 0) this.#view = Buffer.from(this.#engine.memory.buffer);
    return this.#view;
  }

  #read(handle: JSValueHandle): string {
    const start = this.#engine.qjs_get_string_len(handle.ptr, this.#scratch + LENGTH_AT);
    if (start === 0) throw new Error("out of memory");
    const text = this.#bytes.toString("utf8", start, start + this.#bytes.readUInt32LE(this.#scratch + LENGTH_AT));
    this.#engine.qjs_free_cstring(start);
    // A lone surrogate has no UTF-8, and only the library's reading keeps it.
    return text.includes("\ufffd") ? handle.toString() : text;
  }

  /** Encoded text has no lone surrogate. */
  #write(text: Encoded): number {
    const engine = this.#engine;
    const isShort = text.length * 3 <= TEXT_BYTES;
    const room = isShort ? TEXT_BYTES : Buffer.byteLength(text);
    const start = isShort ? this.#scratch + TEXT_AT : engine.wasm_malloc(room);
    if (start === 0) throw new Error("out of memory");
    const value = engine.qjs_new_string(start, this.#bytes.write(text, start, room));
    if (!isShort) engine.wasm_free(start);
    return this.#unlessThrown(value);
  }

  #unlessThrown(value: number): number {
    if (this.#engine.qjs_is_exception(value)) throw new JSException(this.#vm.getException());
    return value;
  }
}

import { viewOf } from "./bytes.ts";
import { service } from "./host.ts";

const MAX_RANDOM_BYTES = 65536;

const random = (length: number): Uint8Array => service("random", length);

export const crypto = {
  getRandomValues<View>(view: View): View {
    if (!/^\[object (Big)?(Ui|I)nt\d/.test(Object.prototype.toString.call(view))) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    const bytes = viewOf(view);
    if (bytes.length > MAX_RANDOM_BYTES) {
      throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    }
    bytes.set(random(bytes.length));
    return view;
  },
  randomUUID(): string {
    const bytes = random(16);
    bytes[6] = ((bytes[6] ?? 0) & 0x0f) | 0x40;
    bytes[8] = ((bytes[8] ?? 0) & 0x3f) | 0x80;
    return service<string>("toText", bytes, "hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
  subtle: {
    async digest(algorithm: string | { name: string }, data: unknown): Promise<ArrayBufferLike> {
      const bits = /^SHA-(1|256|384|512)$/i.exec(typeof algorithm === "string" ? algorithm : algorithm.name)?.[1];
      if (!bits) throw new DOMException("Unrecognized algorithm name", "NotSupportedError");
      return service<Uint8Array>("digest", `sha${bits}`, viewOf(data)).buffer;
    },
  },
};

import { inspect, types } from "node:util";
import type { CellError, CellImage, Hello, Reply } from "../protocol.ts";

const MAGIC = { "image/png": "89504e470d0a1a0a", "image/jpeg": "ffd8ff", "image/gif": "474946383961" };

/** Puts values, errors and images into a reply, within the host's limits. */
export class Report {
  readonly #limits: Hello;
  #images: CellImage[] = [];
  #omitted = 0;

  constructor(limits: Hello) {
    this.#limits = limits;
  }

  /** Shows the bytes of an image. False for anything else. */
  offer(value: unknown): boolean {
    const view = types.isArrayBuffer(value) ? new Uint8Array(value) : value;
    if (!types.isUint8Array(view)) return false;
    const bytes = Buffer.from(view.buffer, view.byteOffset, view.length);
    const [mimeType] = Object.entries(MAGIC).find(([, magic]) => bytes.toString("hex", 0, 8).startsWith(magic)) ?? [];
    if (!mimeType) return false;
    const size = this.#images.reduce((sum, { data }) => sum + data.length, (bytes.length * 4) / 3);
    if (this.#images.length >= this.#limits.maxImages || size > this.#limits.maxImageBytes) this.#omitted++;
    else this.#images.push({ type: "image", data: bytes.toString("base64"), mimeType });
    return true;
  }

  takeImages(): Reply {
    const taken = { images: this.#images, omittedImages: this.#omitted };
    this.#images = [];
    this.#omitted = 0;
    return taken;
  }

  value(value: unknown): Reply {
    if (value === undefined) return {};
    if (this.offer(value)) return { result: "<image>" };
    return { result: this.#clip(inspect(value, { depth: 4, maxStringLength: this.#limits.maxText })) };
  }

  /** `awaitedAt` is the place in the cell that a rejection came to, which no stack records. */
  error(thrown: unknown, awaitedAt?: string): CellError {
    try {
      const isError = thrown instanceof Error || types.isNativeError(thrown);
      const name = isError ? String(thrown.name) : "Error";
      const message = isError ? String(thrown.message) : typeof thrown === "string" ? thrown : inspect(thrown);
      const stack = isError ? String(thrown.stack ?? "") : "";
      // Rewriting a cell keeps its lines, but not its columns.
      const frames = stack
        .replace(/(<cell \d+>:\d+):\d+/g, "$1")
        .split("\n")
        .filter((line) => /^\s+at /.test(line));
      const lastOfCell = frames.findLastIndex((line) => line.includes("<cell "));
      const own = frames.slice(0, lastOfCell + 1 || undefined).filter((line) => !line.includes("[eval]"));
      const lines = [`${name}: ${message}`, ...own, ...(awaitedAt ? [`    at await (${awaitedAt})`] : [])];
      if (isError && thrown.cause !== undefined) lines.push(`Caused by: ${inspect(thrown.cause)}`);
      return { name: this.#clip(name), message: this.#clip(message), traceback: this.#clip(lines.join("\n")) };
    } catch {
      return { name: "Error", message: "The cell threw a value that cannot be shown.", traceback: "" };
    }
  }

  #clip(text: string): string {
    const half = this.#limits.maxText / 2;
    if (text.length <= 2 * half) return text;
    return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(-half)}`;
  }
}

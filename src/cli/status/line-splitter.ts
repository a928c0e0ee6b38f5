import { TextDecoder } from "node:util";
import { encodingOf } from "../../setup/text-file.ts";

/** In characters. A frame can hold several images. */
const MAX_LINE = 64 * 1024 * 1024;

/** Cuts UTF-8 or UTF-16 into lines as it arrives. A line over the limit is not kept, and is given as null. */
export class LineSplitter {
  readonly #maxLine: number;
  #decoder: TextDecoder | undefined;
  #first: Buffer = Buffer.alloc(0);
  #partial: string | null = "";

  constructor(maxLine = MAX_LINE) {
    this.#maxLine = maxLine;
  }

  /** The lines that these bytes complete. CRLF gives a blank line too. */
  push(chunk: Buffer): (string | null)[] {
    let bytes = chunk;
    if (!this.#decoder) {
      bytes = Buffer.concat([this.#first, chunk]);
      if (bytes.length < 2) {
        this.#first = bytes;
        return [];
      }
      this.#decoder = new TextDecoder(encodingOf(bytes));
    }
    const [head = "", ...rest] = this.#decoder.decode(bytes, { stream: true }).split(/[\r\n]/);
    this.#extend(head);
    return rest.map((piece) => {
      const line = this.#partial;
      this.#partial = "";
      this.#extend(piece);
      return line;
    });
  }

  /** What stands after the last line end. */
  end(): string | null {
    this.#extend(this.#decoder ? this.#decoder.decode() : this.#first.toString());
    return this.#partial;
  }

  #extend(piece: string): void {
    if (this.#partial === null) return;
    // A file that was emptied under its writer has zeros where the old lines stood.
    const text = this.#partial === "" ? piece.replace(/^\0+/, "") : piece;
    this.#partial = this.#partial.length + text.length > this.#maxLine ? null : this.#partial + text;
  }
}

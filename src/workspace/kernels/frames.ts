interface FrameListener {
  output(bytes: Uint8Array): void;
  /** `undefined` for one that is malformed or too large. */
  message(text: string | undefined): void;
}

const MAX_FRAME_BYTES = 512;
const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
const LAST = ".".charCodeAt(0);
const NOTHING: Buffer = Buffer.alloc(0);

/** Parts one stream of a kernel into its output and its messages, wherever the chunks happen to be cut. */
export class FrameReader {
  readonly #marker: Buffer;
  readonly #listener: FrameListener;
  #held = NOTHING;
  #pieces: Buffer[] = [];
  #size = 0;

  /** The first byte of `marker` occurs in it only once. */
  constructor(marker: string, listener: FrameListener) {
    this.#marker = Buffer.from(marker);
    this.#listener = listener;
  }

  push(chunk: Uint8Array): void {
    const view = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    let bytes = this.#held.length > 0 ? Buffer.concat([this.#held, view]) : view;
    for (;;) {
      const found = bytes.indexOf(this.#marker);
      const start = found < 0 ? this.#unfinishedMarker(bytes) : found;
      if (start > 0) this.#listener.output(bytes.subarray(0, start));
      bytes = bytes.subarray(start);
      const end = bytes.subarray(0, MAX_FRAME_BYTES + 1).indexOf("\n");
      if (end < 0) break;
      this.#take(bytes.subarray(this.#marker.length, end));
      bytes = bytes.subarray(end + 1);
    }
    this.#held = bytes.length > 0 && bytes.length <= MAX_FRAME_BYTES ? Buffer.from(bytes) : NOTHING;
    if (bytes.length > MAX_FRAME_BYTES) this.#listener.message(undefined);
  }

  #unfinishedMarker(bytes: Buffer): number {
    const from = Math.max(0, bytes.length - this.#marker.length);
    const at = bytes.subarray(from).lastIndexOf(this.#marker.subarray(0, 1));
    const rest = bytes.subarray(from + at);
    return at >= 0 && rest.equals(this.#marker.subarray(0, rest.length)) ? from + at : bytes.length;
  }

  #take(frame: Buffer): void {
    this.#size += frame.length;
    const fits = this.#size <= MAX_MESSAGE_BYTES;
    if (fits) this.#pieces.push(Buffer.from(frame.subarray(1)));
    if (frame[0] !== LAST) return;
    const text = fits ? Buffer.concat(this.#pieces).toString() : undefined;
    this.#pieces = [];
    this.#size = 0;
    this.#listener.message(text);
  }
}

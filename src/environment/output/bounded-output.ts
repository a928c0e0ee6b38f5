interface OutputBounds {
  /** How much of the start `text` shows. */
  headBytes: number;
  /** How much of the end `text` shows. */
  tailBytes: number;
  /** How much of the start `whole` gives. Default: no more than `text` shows of it. */
  keepBytes?: number;
}

/** The most bytes that follow the first of a UTF-8 character. */
const MAX_TRAIL = 3;

/** A stream of UTF-8 of any length, held within fixed bounds. Bytes that are not UTF-8 read as U+FFFD. */
export class BoundedOutput {
  readonly #bounds: Required<OutputBounds>;
  #start: Buffer = Buffer.alloc(0);
  #startLength = 0;
  /** A ring: byte `n` of the stream is at `n % tailBytes`. Made once `#start` has overflowed. */
  #end: Buffer | undefined;
  #total = 0;

  constructor(bounds: OutputBounds) {
    this.#bounds = { ...bounds, keepBytes: bounds.keepBytes ?? 0 };
  }

  /** Copies what it keeps, so the caller may reuse `data`. */
  push(data: Uint8Array | string): void {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const { headBytes, tailBytes, keepBytes } = this.#bounds;
    const capacity = Math.max(headBytes + tailBytes, keepBytes) + MAX_TRAIL;
    const fits = Math.min(bytes.length, capacity - this.#startLength);
    if (this.#startLength + fits > this.#start.length) {
      const grown = Buffer.allocUnsafe(Math.min(capacity, 2 * (this.#startLength + fits)));
      this.#start.copy(grown, 0, 0, this.#startLength);
      this.#start = grown;
    }
    this.#start.set(bytes.subarray(0, fits), this.#startLength);
    this.#startLength += fits;
    this.#total += bytes.length;
    if (fits === bytes.length || tailBytes === 0) return;
    if (!this.#end) {
      this.#end = Buffer.allocUnsafe(tailBytes);
      writeRing(this.#end, this.#start.subarray(0, this.#startLength), this.#startLength);
    }
    writeRing(this.#end, bytes.subarray(fits), this.#total);
  }

  get totalBytes(): number {
    return this.#total;
  }

  /** Whether `text` leaves anything out. */
  get truncated(): boolean {
    return this.#total > this.#bounds.headBytes + this.#bounds.tailBytes;
  }

  /** Exactly how many bytes `text` leaves out. */
  get omittedBytes(): number {
    return this.truncated ? this.#total - this.#first(this.#bounds.headBytes).length - this.#tail().length : 0;
  }

  /** Everything, or else the head and the tail, cut between characters, around a line that counts the rest. */
  text(): string {
    if (!this.truncated) return this.#start.toString("utf8", 0, this.#total);
    return `${this.#first(this.#bounds.headBytes)}\n[${this.omittedBytes} bytes left out]\n${this.#tail()}`;
  }

  /** The text from the start, up to `keepBytes`. It is all there if `totalBytes` is no more than that. */
  whole(): string {
    if (!this.truncated) return this.text();
    return this.#first(Math.max(this.#bounds.keepBytes, this.#bounds.headBytes)).toString();
  }

  #first(limit: number): Buffer {
    if (limit >= this.#startLength) return this.#start.subarray(0, this.#startLength);
    let end = limit;
    while (end > 0 && end > limit - MAX_TRAIL && isTrail(this.#start[end])) end--;
    return this.#start.subarray(0, end);
  }

  #tail(): Buffer {
    const { tailBytes } = this.#bounds;
    const at = this.#total % tailBytes;
    const tail = this.#end
      ? Buffer.concat([this.#end.subarray(at), this.#end.subarray(0, at)])
      : this.#start.subarray(this.#startLength - tailBytes, this.#startLength);
    let from = 0;
    while (from < MAX_TRAIL && isTrail(tail[from])) from++;
    return tail.subarray(from);
  }
}

function isTrail(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

/** Stores as much of the end of `bytes` as fits. `end` is the position in the stream just after them. */
function writeRing(ring: Buffer, bytes: Uint8Array, end: number): void {
  const kept = bytes.subarray(Math.max(0, bytes.length - ring.length));
  const at = (end - kept.length) % ring.length;
  ring.set(kept.subarray(0, ring.length - at), at);
  ring.set(kept.subarray(ring.length - at), 0);
}

interface FrameListener {
  bytes(bytes: Buffer): void;
  frame(kind: string, payload: Buffer): void;
}

const NEWLINE = 10;
const SPACE = 32;
const MAX_FRAME_BYTES = 512;

/** Parts a stream into its frames, which are lines of the form `<prefix><kind> <payload>`, and all other bytes. */
export function splitFrames(start: string, listener: FrameListener): (bytes: Uint8Array) => void {
  const prefix = Buffer.from(start);
  let held: Buffer | undefined;

  /** Where the end of `data` could be the start of a frame. The prefix's first byte occurs in it only once. */
  function undecidedFrom(data: Buffer): number {
    const from = Math.max(0, data.length - prefix.length + 1);
    const at = from + data.subarray(from).lastIndexOf(prefix.subarray(0, 1));
    return at >= from && data.subarray(at).equals(prefix.subarray(0, data.length - at)) ? at : data.length;
  }

  return (bytes) => {
    let data = held ? Buffer.concat([held, bytes]) : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    held = undefined;
    while (data.length > 0) {
      const found = data.indexOf(prefix);
      const at = found < 0 ? undecidedFrom(data) : found;
      if (at > 0) listener.bytes(data.subarray(0, at));
      data = data.subarray(at);
      const end = data.subarray(0, MAX_FRAME_BYTES).indexOf(NEWLINE);
      if (end >= 0) {
        const line = data.subarray(prefix.length, end);
        const space = line.includes(SPACE) ? line.indexOf(SPACE) : line.length;
        listener.frame(line.toString("latin1", 0, space), line.subarray(space + 1));
        data = data.subarray(end + 1);
      } else if (data.length >= MAX_FRAME_BYTES) {
        listener.bytes(data.subarray(0, prefix.length));
        data = data.subarray(prefix.length);
      } else {
        if (data.length > 0) held = Buffer.from(data);
        return;
      }
    }
  };
}

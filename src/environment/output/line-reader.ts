const NEWLINE = 10;
const EDGE_BYTES = 256;

interface LineHandlers {
  line(text: string): void;
  /** A line past the limit, of which only the two ends were kept. */
  oversized(head: string, tail: string): void;
}

/** Gives a function that takes chunks and reports whole lines. Each byte is scanned once, and memory stays bounded. */
export function createLineReader(maxBytes: number, handlers: LineHandlers): (chunk: Buffer) => void {
  let pieces: Buffer[] = [];
  let size = 0;
  let head: string | undefined;

  function add(piece: Buffer): void {
    pieces.push(piece);
    size += piece.length;
    if (size <= maxBytes) return;
    const kept = Buffer.concat(pieces);
    head ??= kept.toString("utf8", 0, EDGE_BYTES);
    pieces = [Buffer.from(kept.subarray(-EDGE_BYTES))];
  }

  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      start = end + 1;
      const text = Buffer.concat(pieces).toString();
      if (head === undefined) handlers.line(text);
      else handlers.oversized(head, text);
      pieces = [];
      size = 0;
      head = undefined;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  };
}

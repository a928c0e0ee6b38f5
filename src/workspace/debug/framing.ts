import { PawlError } from "../../errors.ts";

const MAX_HEADER_BYTES = 8192;
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export function frame(message: object): Buffer {
  const body = JSON.stringify(message);
  return Buffer.from(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

/** Gives a function that takes a stream's bytes. It throws `protocol_error` for what is not DAP, and is then spent. */
export function createFrameReader(onMessage: (message: object) => void): (bytes: Uint8Array) => void {
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let bodyBytes: number | undefined;

  return (bytes) => {
    held.push(Buffer.from(bytes));
    heldBytes += bytes.length;
    if (bodyBytes !== undefined && heldBytes < bodyBytes) return;
    let rest = Buffer.concat(held);
    while (bodyBytes === undefined || rest.length >= bodyBytes) {
      if (bodyBytes === undefined) {
        const end = rest.subarray(0, MAX_HEADER_BYTES).indexOf("\r\n\r\n");
        if (end < 0 && rest.length < MAX_HEADER_BYTES) break;
        bodyBytes = lengthIn(rest.toString("latin1", 0, end < 0 ? 200 : end), end >= 0);
        rest = rest.subarray(end + 4);
      } else {
        const message = parse(rest.toString("utf8", 0, bodyBytes));
        rest = rest.subarray(bodyBytes);
        bodyBytes = undefined;
        onMessage(message);
      }
    }
    held = [rest];
    heldBytes = rest.length;
  };
}

function lengthIn(header: string, isComplete: boolean): number {
  const length = Number(/^Content-Length: *(\d+) *$/im.exec(header)?.[1]);
  if (!isComplete || Number.isNaN(length)) throw notDap(header);
  if (length <= MAX_MESSAGE_BYTES) return length;
  throw new PawlError("protocol_error", `A debug message of ${length} bytes is over the limit of 32 MiB.`, {
    hint: "Start the session again, and ask for less at a time.",
  });
}

function parse(text: string): object {
  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch {
    throw notDap(text);
  }
  if (typeof message !== "object" || message === null) throw notDap(text);
  return message;
}

function notDap(text: string): PawlError {
  return new PawlError(
    "protocol_error",
    `This is not the Debug Adapter Protocol: ${JSON.stringify(text.slice(0, 200))}`,
    {
      hint: "Check the adapter's command, and whether it speaks on stdio or on a port.",
    },
  );
}

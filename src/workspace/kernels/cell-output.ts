import { StringDecoder } from "node:string_decoder";
import { BoundedOutput } from "../../environment/output/bounded-output.ts";
import type { Stream } from "./kernel-process.ts";
import { KERNEL_LIMITS } from "./limits.ts";

export interface Printed {
  stdout: string;
  stderr: string;
  /** Whether the middle of either was left out. */
  truncated: boolean;
  /** The streams that were cut, each from its start up to 4 MiB. */
  whole?: Partial<Record<Stream, string>>;
}

/** What one cell prints. */
export class CellOutput {
  readonly #kept = { stdout: new BoundedOutput(KERNEL_LIMITS), stderr: new BoundedOutput(KERNEL_LIMITS) };
  readonly #decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  readonly #listener: ((text: string, stream: Stream) => void) | undefined;

  constructor(listener?: (text: string, stream: Stream) => void) {
    this.#listener = listener;
  }

  push(stream: Stream, bytes: Uint8Array): void {
    const kept = this.#kept[stream];
    const isLive = this.#listener && kept.totalBytes < KERNEL_LIMITS.keepBytes;
    kept.push(bytes);
    const text = isLive && this.#decoders[stream].write(bytes);
    try {
      if (text) this.#listener?.(text, stream);
    } catch {
      // A listener that fails must not cost the cell its answer, which may be in the same chunk.
    }
  }

  printed(): Printed {
    const cut = Object.entries(this.#kept).filter(([, kept]) => kept.truncated);
    return {
      stdout: this.#kept.stdout.text(),
      stderr: this.#kept.stderr.text(),
      truncated: cut.length > 0,
      ...(cut.length > 0 && { whole: Object.fromEntries(cut.map(([stream, kept]) => [stream, kept.whole()])) }),
    };
  }
}

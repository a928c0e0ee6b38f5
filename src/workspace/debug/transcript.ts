import { BoundedOutput } from "../../environment/output/bounded-output.ts";
import { clip } from "./messages.ts";

const MAX_EVENTS = 200;
const MAX_EVENT_LENGTH = 4000;
const RECENT = { headBytes: 4096, tailBytes: 12_288 };
const WHOLE = { headBytes: 65_536, tailBytes: 196_608 };

/** `console` is the adapter's own voice, logpoints included. */
export type Stream = "stdout" | "stderr" | "console";

export interface Output extends Record<Stream, string> {
  truncated: boolean;
}

interface DebugEvent {
  /** Counts from 1 in each session. */
  number: number;
  event: string;
  /** The start of its JSON, if that is long. */
  body?: unknown;
}

type Buffers = Record<Stream, BoundedOutput>;

function buffers(bounds: typeof RECENT): Buffers {
  return { stdout: new BoundedOutput(bounds), stderr: new BoundedOutput(bounds), console: new BoundedOutput(bounds) };
}

function textOf(from: Buffers): Output {
  const truncated = Object.values(from).some((each) => each.truncated);
  return { stdout: from.stdout.text(), stderr: from.stderr.text(), console: from.console.text(), truncated };
}

/** A session's output and events, within fixed bounds. */
export class Transcript {
  readonly #whole = buffers(WHOLE);
  #recent = buffers(RECENT);
  readonly #events: DebugEvent[] = [];
  readonly #followers = new Set<(text: string, stream: Stream) => void>();
  #count = 0;

  write(stream: Stream, text: string): void {
    const bytes = Buffer.from(text);
    this.#whole[stream].push(bytes);
    this.#recent[stream].push(bytes);
    for (const follower of this.#followers) follower(text, stream);
  }

  record(event: string, body: unknown): void {
    const json = JSON.stringify(body ?? null);
    const kept = json.length > MAX_EVENT_LENGTH ? clip(json, MAX_EVENT_LENGTH) : body;
    this.#events.push({ number: ++this.#count, event: clip(event, 200), ...(kept !== undefined && { body: kept }) });
    if (this.#events.length > MAX_EVENTS) this.#events.shift();
  }

  /** Returns the way to stop following. */
  follow(follower: (text: string, stream: Stream) => void): () => void {
    this.#followers.add(follower);
    return () => this.#followers.delete(follower);
  }

  /** What was written since this was last called. */
  takeRecent(): Output {
    const recent = textOf(this.#recent);
    this.#recent = buffers(RECENT);
    return recent;
  }

  output(): Output {
    return textOf(this.#whole);
  }

  /** The latest events, other than output. */
  events(after = 0): DebugEvent[] {
    return this.#events.filter(({ number }) => number > after);
  }
}

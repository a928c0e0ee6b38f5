import { createLineReader } from "../../environment/output/line-reader.ts";
import type { Command, Report } from "../protocol.ts";
import { startThread } from "../thread-transport.ts";
import { BEAT_MS, type Line, MAX_LINE_BYTES, parseLine } from "./lines.ts";

const COMMANDS = ["open", "begin", "deliver", "stop"] as const;

/** Serves one sandbox on this process's stdio, with its watchdog, and ends the process when the input or the sandbox ends. */
export function serveSandbox(): Promise<never> {
  const { stdin, stdout } = process;
  /** The passes that owe an answer. The watchdog rests when there is none. */
  const owing = new Set<number>();
  const write = (line: Line, then?: () => void): void => void stdout.write(`${JSON.stringify(line)}\n`, then);
  const exit = (): never => process.exit(0);
  const closed = (code: "sandbox_evicted" | "sandbox_lost", message: string): void =>
    write({ type: "closed", code, message }, exit);

  function report(message: Report): void {
    write(message);
    if (message.type === "hello" || message.type === "log") return;
    if (message.type === "turns" && !message.last) return;
    owing.delete(message.pass);
    thread.hold(owing.size > 0);
  }

  const thread = startThread({ report, closed }, true);
  const read = createLineReader(MAX_LINE_BYTES, {
    line(text) {
      const command = parseLine<Command>(text, COMMANDS);
      if (!command) return closed("sandbox_lost", "The sandbox got a line that is not a command.");
      owing.add(command.pass);
      thread.hold(true);
      thread.send(command);
    },
    oversized: () => closed("sandbox_lost", `The sandbox got a command of over ${MAX_LINE_BYTES} bytes.`),
  });
  stdin.on("data", read).on("end", exit).on("error", exit);
  stdout.on("error", exit);
  setInterval(() => write({ type: "alive" }), BEAT_MS);
  return new Promise(() => {});
}

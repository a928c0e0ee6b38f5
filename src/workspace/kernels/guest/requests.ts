import type { Readable } from "node:stream";
import type { Request } from "../protocol.ts";

export const CONTROL = 3;

/** Ends the kernel when its host has gone, even in the middle of a cell. */
export function readRequests(input: Readable, handle: (request: Request) => void): void {
  const { kill, pid } = process;
  const { parse } = JSON;
  let held = "";
  const end = (): void => void kill(pid, "SIGKILL");
  input.setEncoding("utf8").on("end", end).on("error", end);
  input.on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = held + lines[0];
    held = lines.pop() ?? "";
    for (const line of lines) handle(parse(line));
  });
}

import { PawlError } from "../../errors.ts";

const KIB = 1024;
const MINUTE = 60_000;

export const LIMITS = {
  commandBytes: 1024 * KIB,
  /** A job's command is one argument of a program, which Linux holds to 128 KiB. */
  jobCommandBytes: 120 * KIB,
  inputBytes: 1024 * KIB,
  defaultTimeoutMs: 2 * MINUTE,
  timeoutMs: 60 * MINUTE,
  jobTimeoutMs: 7 * 24 * 60 * MINUTE,
  /** How long a command waits for its turn in a session. */
  queueMs: 10 * MINUTE,
  /** Between asking processes to end and killing them. */
  graceMs: 1000,
  sessions: 16,
  runningJobs: 32,
  endedJobs: 64,
  /** Of one command's output, how much is passed on as it comes. */
  liveBytes: 1024 * KIB,
  output: { headBytes: 128 * KIB, tailBytes: 128 * KIB, keepBytes: 4096 * KIB },
  backgroundOutput: { headBytes: 8 * KIB, tailBytes: 8 * KIB },
  jobOutput: { headBytes: 32 * KIB, tailBytes: 96 * KIB },
} as const;

export function checkCommand(command: string, maxBytes: number): void {
  if (command.includes("\0")) {
    throw new PawlError("invalid_argument", "A command cannot hold a NUL character.", {
      hint: "To print one, use printf '\\0'.",
    });
  }
  checkSize("command", command, maxBytes);
}

export function checkSize(what: string, text: string, maxBytes: number): void {
  const size = Buffer.byteLength(text);
  if (size <= maxBytes) return;
  throw new PawlError("too_large", `The ${what} has ${size} bytes, and the limit is ${maxBytes}.`, {
    hint: "Put it in a file, and have the command read that.",
  });
}

export function checkTimeout(timeoutMs: number, max: number): void {
  if (timeoutMs >= 1 && timeoutMs <= max) return;
  throw new PawlError("invalid_argument", `timeoutMs must be from 1 to ${max}, not ${timeoutMs}.`, {
    hint: "Start longer work as a background job, with no timeout.",
  });
}

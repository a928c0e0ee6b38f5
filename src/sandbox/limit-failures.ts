import type { Failure } from "../journal/failure.ts";

export function timeoutFailure(cpuMs: number, watchedClock = false): Failure {
  return {
    code: "timeout",
    message: `The program computed for more than its limit of ${cpuMs} ms.`,
    hint: watchedClock
      ? "Time moves only at an await, so a loop that watches the clock never ends. To wait, use `await new Promise((resolve) => setTimeout(resolve, ms))`."
      : "Look for a loop that never ends, do less work, or raise limits.cpuMs.",
  };
}

export function memoryFailure(memoryMb: number): Failure {
  return {
    code: "memory",
    message: `The program needed more than its limit of ${memoryMb} MB of memory.`,
    hint: "Work through the data in pages and keep only what you need, or raise limits.memoryMb.",
  };
}

export function stackFailure(): Failure {
  return {
    code: "stack",
    message: "The program's calls were nested too deeply.",
    hint: "Look for recursion that never ends, or use a loop in its place.",
  };
}

export function logLimitFailure(maxLogBytes: number): Failure {
  return {
    code: "output_limit",
    message: `The program logged more than its limit of ${maxLogBytes} bytes.`,
    hint: "Log a summary instead of the data, or raise limits.maxLogBytes.",
  };
}

export function resultLimitFailure(maxValueBytes: number): Failure {
  return {
    code: "output_limit",
    message: `The program's result is larger than its limit of ${maxValueBytes} bytes.`,
    hint: "Return only what is needed, or raise limits.maxValueBytes.",
  };
}

export function callLimitFailure(maxCalls: number): Failure {
  return {
    code: "call_limit",
    message: `The program made more than its limit of ${maxCalls} calls and timers.`,
    hint: "Look for a loop that never ends, use a tool that takes a batch, or raise limits.maxCalls.",
  };
}

export function journalLimitFailure(maxJournalBytes: number): Failure {
  return {
    code: "journal_limit",
    message: `The program's calls have moved more than ${maxJournalBytes} bytes in all.`,
    hint: "Ask the tools for less, split the work over several programs, or raise limits.maxJournalBytes.",
  };
}

export function deadlockFailure(): Failure {
  return {
    code: "deadlock",
    message: "The program waits for a promise that nothing can settle: no call or timer is open.",
    hint: "Make sure that each `new Promise` calls resolve or reject on every path.",
  };
}

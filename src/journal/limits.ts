/** The bounds of one execution. They are pinned at its start, and none runs while a person is being waited for. */
export interface Limits {
  /** Time spent computing in the sandbox. */
  cpuMs: number;
  /** Time from start to end. */
  wallMs: number;
  /** Time for one call to answer, unless its tool sets its own. */
  callMs: number;
  /** Time that a signalled write gets to answer before its outcome is recorded as unknown. */
  graceMs: number;
  memoryMb: number;
  /** Calls and timers, counted together. */
  maxCalls: number;
  maxParallel: number;
  maxSourceBytes: number;
  /** One encoded input, argument, result or final value. */
  maxValueBytes: number;
  /** All the arguments and results of one execution. */
  maxJournalBytes: number;
  /** All that the program logs. */
  maxLogBytes: number;
}

const MIB = 1024 * 1024;

export const DEFAULT_LIMITS: Readonly<Limits> = {
  cpuMs: 30_000,
  wallMs: 600_000,
  callMs: 60_000,
  graceMs: 2_000,
  memoryMb: 256,
  maxCalls: 100_000,
  maxParallel: 10,
  maxSourceBytes: MIB,
  maxValueBytes: 64 * MIB,
  maxJournalBytes: 1024 * MIB,
  maxLogBytes: 4 * MIB,
};

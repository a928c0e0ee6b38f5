export const KERNEL_LIMITS = {
  /** A cell's time, unless it names its own. */
  timeoutMs: 60_000,
  maxTimeoutMs: 3_600_000,
  /** How long an interrupted cell has to end before its kernel is killed. */
  graceMs: 3000,
  startMs: 30_000,
  /** How long a cell waits behind others. */
  queueMs: 600_000,
  maxCodeLength: 1_000_000,
  headBytes: 16_384,
  tailBytes: 16_384,
  /** Of each stream of a cell, kept whole. */
  keepBytes: 4 * 2 ** 20,
  /** In characters, of a value or a traceback. */
  maxText: 32_768,
  maxImages: 16,
  maxImageBytes: 4 * 2 ** 20,
} as const;

import { PawlError } from "../errors.ts";
import { oneLine } from "../model-tools/tokens.ts";
import type { JobInfo } from "../workspace/shell/job.ts";
import type { Board } from "./board.ts";
import type { AgentOptions } from "./contract.ts";
import type { EntryOf } from "./entries.ts";

const MAX_SUBAGENTS = 16;
const JOBS_KEPT = 1000;

const ENDINGS: Readonly<Record<Exclude<JobInfo["status"], "running">, string>> = {
  completed: "has completed",
  failed: "has failed",
  stopped: "was stopped",
  timed_out: "timed out",
  lost: "was lost with its environment, and may still be running",
};

/** The work that outlasts a turn, subagents and monitors, and the news of it that the model has yet to hear. */
export class Background {
  readonly news: EntryOf<"note">[] = [];
  readonly #board: Board;
  readonly #stopping = new AbortController();
  /** By key. One stays here after its end, so that it is not started again. */
  readonly #launched = new Set<string>();
  readonly #subagents = new Set<Promise<void>>();
  /** The latest word of each job. A short one ends before the call that started it is known to be ours. */
  readonly #jobs = new Map<string, JobInfo>();
  /** The running jobs that are ours, and those of them that have a timeout. */
  readonly #monitors = new Set<string>();
  readonly #timed = new Set<string>();
  readonly #waiters = new Set<() => void>();
  readonly #unsubscribe: (() => void) | undefined;

  constructor({ jobs, principal }: AgentOptions, board: Board) {
    this.#board = board;
    this.#unsubscribe = jobs?.subscribe((job, owner) => {
      if (owner !== principal) return;
      this.#jobs.delete(job.job);
      this.#jobs.set(job.job, job);
      const [oldest = ""] = this.#jobs.keys();
      if (this.#jobs.size > JOBS_KEPT) this.#jobs.delete(oldest);
      if (this.#monitors.has(job.job)) this.#report(job);
    });
  }

  get hasSubagents(): boolean {
    return this.#subagents.size > 0;
  }

  has(key: string): boolean {
    return this.#launched.has(key);
  }

  checkRoom(): void {
    if (this.#subagents.size < MAX_SUBAGENTS) return;
    throw new PawlError("too_many_subagents", `${MAX_SUBAGENTS} subagents are already running.`, {
      hint: "End your turn: you will hear when one is done.",
    });
  }

  /** `work` gives its report, and never rejects. */
  launch(key: string, work: (signal: AbortSignal) => Promise<string>): void {
    if (this.#launched.has(key)) return;
    this.#launched.add(key);
    const running = work(this.#stopping.signal).then((text) => {
      this.#subagents.delete(running);
      this.news.push({ type: "note", text, settles: key });
      this.#wake();
    });
    this.#subagents.add(running);
  }

  /** Makes a monitor of the job that a call started. A job of an earlier process ended with it. */
  watch(callId: string, jobId: string, timeoutMs = 0): void {
    const job = this.#jobs.get(jobId);
    if (!job || this.#launched.has(jobId)) return;
    this.#launched.add(jobId);
    const { command, description, outputFile } = job;
    this.#monitors.add(jobId);
    if (timeoutMs > 0) this.#timed.add(jobId);
    this.#board.emit({ type: "monitor_opened", id: callId, command, description, timeoutMs, persistent: !timeoutMs });
    this.#board.emit({ type: "task_started", taskId: jobId, callId });
    this.#board.emit({ type: "task_updated", taskId: jobId, outputFile });
    this.#report(job);
  }

  async wait(signal: AbortSignal | undefined, bounded: boolean): Promise<boolean> {
    const monitors = bounded ? this.#timed : this.#monitors;
    while (!signal?.aborted && !this.#stopping.signal.aborted) {
      if (this.news.length > 0) return true;
      if (this.#subagents.size + monitors.size === 0) return false;
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          this.#waiters.delete(wake);
          signal?.removeEventListener("abort", wake);
          resolve();
        };
        this.#waiters.add(wake);
        signal?.addEventListener("abort", wake);
      });
    }
    return false;
  }

  /** Jobs belong to the shell, which ends them when it is closed. */
  async close(): Promise<void> {
    this.#unsubscribe?.();
    this.#stopping.abort();
    this.#wake();
    await Promise.all(this.#subagents);
  }

  #report({ job, status, endedAt, exitCode, description, command }: JobInfo): void {
    if (status === "running") return;
    this.#monitors.delete(job);
    this.#timed.delete(job);
    this.#board.emit({ type: "task_updated", taskId: job, status: status === "lost" ? "error" : status, endedAt });
    const code = status === "failed" && exitCode !== undefined ? ` with exit code ${exitCode}` : "";
    const text = `The job ${job} (${oneLine(description ?? command, 40)}) ${ENDINGS[status]}${code}.`;
    this.#board.notice(text);
    // Whoever stopped it knows.
    if (status !== "stopped") this.news.push({ type: "note", text: `${text} shell.read gives its output.` });
    this.#wake();
  }

  #wake(): void {
    for (const wake of [...this.#waiters]) wake();
  }
}

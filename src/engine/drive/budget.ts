import type { Clock } from "../../journal/clock.ts";

/** The wall budget: a stopwatch that starts held, and that runs only while nothing holds it. */
export class Budget {
  readonly #clock: Clock;
  readonly #limitMs: number;
  readonly #exhausted: () => void;
  #spentMs: number;
  #since = 0;
  #holds = 1;
  #stopTimer: (() => void) | undefined;

  constructor(clock: Clock, limitMs: number, spentMs: number, exhausted: () => void) {
    this.#clock = clock;
    this.#limitMs = limitMs;
    this.#spentMs = spentMs;
    this.#exhausted = exhausted;
  }

  get spentMs(): number {
    return this.#spentMs + (this.#holds === 0 ? this.#clock.now() - this.#since : 0);
  }

  hold(): void {
    this.#spentMs = this.spentMs;
    this.#holds++;
  }

  release(): void {
    if (--this.#holds > 0) return;
    this.#since = this.#clock.now();
    if (!this.#stopTimer) this.#arm();
  }

  /** Takes back all that was spent since `spentMs` read this much. */
  rewind(spentMs: number): void {
    this.#spentMs = spentMs;
    this.#since = this.#clock.now();
  }

  stop(): void {
    this.hold();
    this.#stopTimer?.();
  }

  /** Holds come and go at every call, so the timer is left alone and checked when it fires. */
  #arm(): void {
    this.#stopTimer = this.#clock.after(Math.max(0, this.#limitMs - this.spentMs), () => {
      this.#stopTimer = undefined;
      if (this.spentMs >= this.#limitMs) this.#exhausted();
      else if (this.#holds === 0) this.#arm();
    });
  }
}

const TURN = 0;
const PASS = 1;
const STOP = 2;
const CONDEMNED = -1;
const STARTED = 0;
const DEADLINE = 1;

/** Milliseconds on a clock that all threads share, and that never steps. */
export function monotonicMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1e3 + nanoseconds / 1e6;
}

interface RunningTurn {
  turn: number;
  pass: number;
  startedAt: number;
  deadline: number;
}

/** Shared memory through which a host sees, and interrupts, a worker that is too busy to read its messages. */
export class TurnBoard {
  readonly memory: SharedArrayBuffer;
  readonly #cells: Int32Array;
  readonly #times: Float64Array;
  #turn = 0;

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(32)) {
    this.memory = memory;
    this.#cells = new Int32Array(memory, 0, 4);
    this.#times = new Float64Array(memory, 16, 2);
  }

  /** The worker starts work for a pass. */
  enter(pass: number, startedAt: number, deadline: number): void {
    this.#turn = (this.#turn % 0x7fffffff) + 1;
    this.#times[STARTED] = startedAt;
    this.#times[DEADLINE] = deadline;
    Atomics.store(this.#cells, PASS, pass);
    Atomics.store(this.#cells, TURN, this.#turn);
  }

  /** The worker ends that work. If the host has condemned it meanwhile, it waits here for its end. */
  leave(): void {
    if (Atomics.compareExchange(this.#cells, TURN, this.#turn, 0) === CONDEMNED) {
      Atomics.wait(this.#cells, TURN, CONDEMNED);
    }
  }

  running(): RunningTurn | undefined {
    const turn = Atomics.load(this.#cells, TURN);
    if (turn <= 0) return undefined;
    const pass = Atomics.load(this.#cells, PASS);
    return { turn, pass, startedAt: this.#times[STARTED] ?? 0, deadline: this.#times[DEADLINE] ?? 0 };
  }

  /** Succeeds only while that very turn still runs, so that the blame never falls on a later one. */
  condemn(turn: number): boolean {
    return Atomics.compareExchange(this.#cells, TURN, turn, CONDEMNED) === turn;
  }

  requestStop(pass: number): void {
    Atomics.store(this.#cells, STOP, pass);
  }

  stopRequested(pass: number): boolean {
    return Atomics.load(this.#cells, STOP) === pass;
  }
}

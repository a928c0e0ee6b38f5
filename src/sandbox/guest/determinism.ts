import { define, service } from "./host.ts";

const { now } = Date;
const { imul } = Math;
let state: Uint32Array | undefined;

/** xoshiro128**, seeded at its first use. */
function next(): number {
  state ??= new Uint32Array(service<Uint8Array>("random", 16).buffer);
  const a = state[0] as number;
  const b = state[1] as number;
  const c = (state[2] as number) ^ a;
  const d = (state[3] as number) ^ b;
  state[0] = a ^ d;
  state[1] = b ^ c;
  state[2] = c ^ (b << 9);
  state[3] = (d << 11) | (d >>> 21);
  const scrambled = imul(b, 5);
  return imul((scrambled << 7) | (scrambled >>> 25), 9) >>> 0;
}

/** When the collector runs must not show, so a weak reference is strong and nothing is ever finalized. */
class StrongRef<Target> {
  readonly #target: Target;

  constructor(target: Target) {
    if (Object(target) !== target && typeof target !== "symbol") throw new TypeError("WeakRef: invalid target");
    this.#target = target;
  }

  deref(): Target {
    return this.#target;
  }
}

class InertRegistry {
  register(): void {}

  unregister(): boolean {
    return false;
  }
}

export const performance = {
  timeOrigin: 0,
  now: (): number => now() - performance.timeOrigin,
};

export function installDeterminism(): void {
  define(Math, { random: (): number => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53 });
  define(globalThis, { WeakRef: StrongRef, FinalizationRegistry: InertRegistry, performance });
}

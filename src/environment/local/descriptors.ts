import { openSync, readdirSync, readFileSync } from "node:fs";

export type Slot = number | "pipe" | "ignore";

const O_CLOEXEC = 0o2000000;
let nullDevice: number | undefined;

/** Node cannot close a descriptor in a child, so this lays /dev/null over each. */
export function withheld(stdio: readonly Slot[], descriptors: readonly number[]): Slot[] {
  const slots = [...stdio];
  for (const descriptor of descriptors.filter((number) => number >= stdio.length)) {
    nullDevice ??= openSync("/dev/null", "r");
    while (slots.length < descriptor) slots.push("ignore");
    slots[descriptor] = nullDevice;
  }
  return slots;
}

/** What survives `exec` on Linux: terminals, and whatever the host itself was started with. */
export function inheritableDescriptors(): number[] {
  return readdirSync("/proc/self/fdinfo")
    .filter((name) => {
      try {
        const flags = /^flags:\s(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${name}`, "latin1"))?.[1] ?? "0";
        return (Number.parseInt(flags, 8) & O_CLOEXEC) === 0;
      } catch {
        return false;
      }
    })
    .map(Number);
}

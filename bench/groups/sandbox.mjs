// What a program costs before it calls any tool.
import { compareWithPeer } from "../sandboxes.mjs";

function compute() {
  let hash = 0;
  for (let n = 0; n < 5_000_000; n++) hash = (hash * 31 + n) % 1_000_003;
  return hash;
}

/** @type {import("../main.mjs").Group} */
export default (context) =>
  compareWithPeer(context, { read: { readOnly: true, run: () => null } }, [
    { name: "empty program", source: "return 1;", expected: 1, rounds: 101, target: 0.35, goal: 0.2 },
    { name: "CPU-bound loop", source: `return (${compute})();`, expected: compute(), rounds: 5 },
  ]);

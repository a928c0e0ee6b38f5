// Runs the first N bytes of its input, N being its first argument, and leaves the rest to that program. The environment
// may have no Pawl, and a confined process sees no temporary file of ours.
import { readSync } from "node:fs";

const program = Buffer.alloc(Number(process.argv[1]));
for (let length = 0; length < program.length; ) {
  const count = readSync(0, program, length, program.length - length, null);
  if (count === 0) process.exit(1);
  length += count;
}
Function("require", program.toString())(require);

import { parseSeqs } from "../arguments.ts";
import type { DefineCommand } from "../context.ts";
import { follow } from "../follow.ts";

export const define: DefineCommand = (command, perform) => {
  command
    .description("approve calls that wait, carry on, and print the outcome")
    .argument("<id>", "the execution's id, or a unique prefix")
    .argument("[seq...]", "the numbers of the calls (default: all that wait)")
    .action((id: string, numbers: string[]) =>
      perform((context) => {
        const seqs = parseSeqs(numbers);
        return follow(context, ({ runtime }, options) => runtime.approve(id, { ...options, seqs }));
      }),
    );
};

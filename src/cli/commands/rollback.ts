import type { DefineCommand } from "../context.ts";
import { follow } from "../follow.ts";

export const define: DefineCommand = (command, perform) => {
  command
    .description("revert the effects of a finished execution, newest first")
    .argument("<id>", "the execution's id, or a unique prefix")
    .action((id: string) =>
      perform((context) => follow(context, ({ runtime }, options) => runtime.rollback(id, options))),
    );
};

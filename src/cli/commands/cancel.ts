import { type DefineCommand, EXIT } from "../context.ts";
import { follow } from "../follow.ts";

export const define: DefineCommand = (command, perform) => {
  command
    .description("end a run that is running or paused")
    .argument("<id>", "the execution's id, or a unique prefix")
    .action((id: string) =>
      perform((context) =>
        follow(
          context,
          async ({ runtime, output, json }, options) => {
            const execution = await runtime.cancel(id, options);
            if (execution.status !== "cancelled" && !json) output.note("Too late to cancel: it had already ended.");
            return execution;
          },
          ({ status }) => (status === "cancelled" ? EXIT.done : EXIT.failed),
        ),
      ),
    );
};

import { Option } from "commander";
import type { ExecutionSummary } from "../../api/execution.ts";
import { STATUSES, type Status } from "../../journal/store.ts";
import { harmlessLine } from "../../values/harmless.ts";
import { parseCount } from "../arguments.ts";
import { type DefineCommand, EXIT } from "../context.ts";
import { withSession } from "../session.ts";

const DESCRIPTION_SHOWN = 80;

export const define: DefineCommand = (command, perform) => {
  command
    .description("list executions, newest first")
    .addOption(new Option("--status <status...>", "only those with one of these statuses").choices(STATUSES))
    .option("--limit <n>", "how many to list, at most 1000", "50")
    .action((flags: { status?: Status[]; limit: string }) =>
      perform((context) => {
        const limit = parseCount(flags.limit, "a limit");
        return withSession(context, async ({ runtime, output, json, project }) => {
          const executions = await runtime.list({ status: flags.status, limit });
          if (json) output.json(executions);
          else if (executions.length > 0) output.print(table(executions));
          else output.note(`No ${flags.status ? "such " : ""}executions in ${harmlessLine(project.home)}.`);
          return EXIT.done;
        });
      }),
    );
};

function table(executions: readonly ExecutionSummary[]): string {
  const heading = ["ID", "STATUS", "STARTED", "DESCRIPTION"];
  const rows = [heading].concat(
    executions.map(({ id, status, createdAt, description }) => [
      id,
      status,
      createdAt.replace(/\.\d+Z$/, "Z"),
      harmlessLine(
        description.length > DESCRIPTION_SHOWN ? `${description.slice(0, DESCRIPTION_SHOWN)}…` : description,
      ),
    ]),
  );
  const widths = heading.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lineOf = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => lineOf(row).trimEnd()).join("\n");
}

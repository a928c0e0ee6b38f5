import type { CallDetail, ExecutionDetail } from "../../api/execution.ts";
import { harmless, harmlessLine } from "../../values/harmless.ts";
import { type DefineCommand, EXIT } from "../context.ts";
import { brief, callName, effectLine, failureLines, indent, inFull, resultText } from "../lines.ts";
import { ALL, nextSteps } from "../next-steps.ts";
import { logLine } from "../progress.ts";
import { type Session, withSession } from "../session.ts";

const VALUE_SHOWN = 160;

export const define: DefineCommand = (command, perform) => {
  command
    .description("show one execution with its calls")
    .argument("<id>", "the execution's id, or a unique prefix")
    .action((id: string) =>
      perform((context) =>
        withSession(context, async (session) => {
          const execution = await session.runtime.show(id);
          if (session.json) session.output.json(execution);
          else session.output.print(page(execution, session));
          return EXIT.done;
        }),
      ),
    );
};

function page(execution: ExecutionDetail, { output, commandLine }: Session): string {
  const { id, description, principal, input, result, error } = execution;
  const style = output.printStyle;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : [`${style.bold(title)}\n${lines.join("\n")}`];
  const source = execution.code.trimEnd().split(/\r?\n/);
  const width = String(source.length).length + 2;
  const next = execution.orphaned
    ? ["Its process is gone. To take it over:", `  ${harmlessLine(commandLine("resume", id))}`]
    : [];

  return [
    section(`Execution ${id}`, [
      `  status: ${execution.status}`,
      ...(description ? [`  description: ${harmlessLine(description)}`] : []),
      ...(principal === undefined ? [] : [`  principal: ${harmlessLine(principal)}`]),
      `  started: ${execution.createdAt}`,
      `  updated: ${execution.updatedAt}`,
    ]),
    section(
      "Program",
      source.map((line, index) => `${style.dim(String(index + 1).padStart(width))}  ${harmless(line)}`),
    ),
    section("Input", input === undefined || input === null ? [] : [indent(inFull(input))]),
    section("Calls", execution.calls.flatMap(callLines)),
    section("Effects", execution.effects.map(effectLine)),
    section("Logs", execution.logs.map(logLine)),
    section(
      "Warnings",
      execution.warnings.map((warning) => indent(harmlessLine(warning))),
    ),
    section("Error", error ? [indent(failureLines(error, style).join("\n"))] : []),
    section("Result", execution.status === "completed" ? [indent(resultText(result))] : []),
    section("Next", next.concat(nextSteps(execution, commandLine, style, ALL))),
  ]
    .flat()
    .join("\n\n");
}

function callLines(call: CallDetail): string[] {
  const outcome = call.state === "succeeded" ? ` ${brief(call.result, VALUE_SHOWN)}` : "";
  return [
    `  ${callName(call)} ${brief(call.args, VALUE_SHOWN)}`,
    ...call.decisions.map(({ verdict, by, at, reason }) =>
      indent(harmlessLine(`${verdict}${by ? ` by ${by}` : ""} at ${at}${reason ? `: ${reason}` : ""}`), "    "),
    ),
    `    ${call.state}${call.error ? harmlessLine(` (${call.error.code}) ${call.error.message}`) : outcome}`,
  ];
}

import { basename } from "node:path";
import { DEFAULT_LIMITS } from "../../journal/limits.ts";
import { decodeText, readTextFile, type TextKind } from "../../setup/text-file.ts";
import { parseJson, usageError } from "../arguments.ts";
import type { DefineCommand } from "../context.ts";
import { follow } from "../follow.ts";

interface Flags {
  eval?: string;
  input?: string;
  description?: string;
  yes?: boolean;
}

/** The most that `maxSourceBytes` can be set to. The engine holds a program to the configured limit. */
const PROGRAM: TextKind = { noun: "program", code: "invalid_argument", maxBytes: 64 * DEFAULT_LIMITS.maxSourceBytes };

const WAYS = 'Name a file, pass -e "CODE", or pipe the program in.';

export const define: DefineCommand = (command, perform) => {
  command
    .description("run a program; on a terminal it asks for approvals, elsewhere it pauses")
    .argument("[file]", "the program's file, or - for stdin")
    .option("-e, --eval <code>", "the program itself")
    .option("--input <json>", "the value of `input` in the program")
    .option("--description <text>", "what list shows for it (default: the file's name)")
    .option("-y, --yes", "approve every call that is not denied")
    .action((file: string | undefined, flags: Flags) =>
      perform(async (context) => {
        const input = flags.input === undefined ? undefined : parseJson(flags.input, "--input");
        const code = await readProgram(file, flags.eval);
        if (code === "" && flags.eval === undefined)
          throw usageError("No program was given: the input is empty.", WAYS);
        const description = flags.description ?? (file && file !== "-" ? basename(file) : undefined);
        return follow(context, ({ runtime }, { signal, onEvent }) =>
          runtime.run(code, { signal, onEvent, input, description, approveAll: flags.yes }),
        );
      }),
    );
};

async function readProgram(file: string | undefined, code: string | undefined): Promise<string> {
  if (code !== undefined && file !== undefined) throw usageError("Both a file and -e were given.", WAYS);
  if (code !== undefined) return code;
  if (file !== undefined && file !== "-") return readTextFile(file, PROGRAM);
  if (file === undefined && process.stdin.isTTY) throw usageError("No program was given.", WAYS);

  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > PROGRAM.maxBytes) break;
  }
  return decodeText(Buffer.concat(chunks), "stdin", PROGRAM);
}

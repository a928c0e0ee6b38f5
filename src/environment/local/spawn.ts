import { type ChildProcess as NodeProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { messageOf, PawlError } from "../../errors.ts";
import type { ChildProcess, SpawnOptions } from "../process.ts";
import { startConfined } from "./bubblewrap.ts";
import { checkSize, controlProcess, type Launch } from "./control.ts";
import { inheritableDescriptors, type Slot, withheld } from "./descriptors.ts";
import { findProgram, programNotFound } from "./programs.ts";
import type { Reaper } from "./reaper.ts";
import TAKE_TERMINAL from "./take-terminal.sh?raw";
import { discardTerminal, openTerminal, terminalDescriptors } from "./terminal.ts";
import { variablesFor } from "./variables.ts";

interface SpawnContext {
  reaper: Reaper;
  bubblewrap: string | undefined;
  requireOpen(): void;
}

export async function spawnLocal(options: SpawnOptions, context: SpawnContext): Promise<ChildProcess> {
  context.requireOpen();
  checkRequest(options);
  const { argv, cwd, tty, confinement } = options;
  const [program = ""] = argv;
  const variables = variablesFor(options);
  const tree = context.reaper.newTree();

  const launch: Launch = async (command, env, extraPipes) => {
    context.requireOpen();
    const { rows, columns } = typeof tty === "object" ? tty : { rows: 24, columns: 80 };
    const terminal = tty ? openTerminal(rows, columns) : undefined;
    const standard: Slot[] = terminal
      ? [terminal.slave, terminal.slave, terminal.slave]
      : [options.stdin ? "pipe" : "ignore", "pipe", "pipe"];
    const [file = "", ...args] =
      terminal && !confinement ? ["/bin/sh", "-c", TAKE_TERMINAL, terminal.path, ...command] : command;
    let child: NodeProcess;
    try {
      child = spawn(file, args, {
        cwd,
        env: { ...env, ...tree.marks },
        detached: process.platform !== "win32",
        windowsHide: true,
        stdio: withheld(
          [...standard, ...Array<Slot>(extraPipes).fill("pipe")],
          confinement ? inheritableDescriptors() : terminalDescriptors(terminal),
        ),
      });
      if (child.pid === undefined) await once(child, "spawn");
    } catch (cause) {
      if (terminal) discardTerminal(terminal);
      if ((cause as NodeJS.ErrnoException).code === "ENOENT") throw programNotFound(file);
      throw new PawlError("spawn_failed", `${JSON.stringify(program)} could not start: ${messageOf(cause)}`, { cause });
    }
    if (terminal) closeSync(terminal.slave);
    tree.adopt(child);
    return { child, terminal, tree };
  };

  if (confinement) return startConfined({ ...options, confinement }, variables, launch, context.bubblewrap);
  if (tty && !findProgram(program, variables.PATH, cwd)) throw programNotFound(program);
  return controlProcess(await launch(argv, variables, 0), options.onOutput);
}

function checkRequest({ argv, cwd, env = {}, tty }: SpawnOptions): void {
  if (!argv[0]) throw new PawlError("invalid_argument", "A command needs the name of a program.");
  if ([...argv, cwd, ...Object.entries(env).flat()].some((text) => text.includes("\0"))) {
    throw new PawlError("invalid_argument", "A command, its folder and its variables cannot hold a NUL character.");
  }
  if (typeof tty === "object") checkSize(tty.rows, tty.columns);
  if (!isAbsolute(cwd) || !isFolder(cwd)) {
    throw new PawlError("not_found", `There is no folder ${JSON.stringify(cwd)} to run the command in.`, {
      hint: "Give the absolute path of a folder that exists.",
    });
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

import { PawlError } from "../../errors.ts";
import type { Adapter } from "./adapters.ts";
import FIND_DEBUGPY from "./find-debugpy.py?raw";
import FIRST_FOUND from "./first-found.sh?raw";
import LEND_FOLDER from "./lend-folder.py?raw";
import type { Place } from "./place.ts";

/** Rejects with `adapter_unavailable`. It runs nothing from the workspace, since nobody has approved anything yet. */
type Preset = (place: Place, python: string | undefined) => Promise<Adapter>;

const LLVM_VERSIONS = Array.from({ length: 20 }, (_, index) => 30 - index);
const LLDB_NAMES = [
  ...["lldb-dap", "lldb-vscode"].flatMap((name) => [name, ...LLVM_VERSIONS.map((version) => `${name}-${version}`)]),
  "/Library/Developer/CommandLineTools/usr/bin/lldb-dap",
];

function missing(message: string, hint: string): PawlError {
  return new PawlError("adapter_unavailable", message, { hint });
}

async function projectPython(place: Place): Promise<{ path: string; hasDebugpy: boolean } | undefined> {
  const { paths, root } = place;
  const { fs } = place.environment;
  const exists = async (...parts: string[]): Promise<boolean> =>
    Boolean(await fs.stat(paths.join(...parts)).catch(() => undefined));
  for (const folder of [".venv", "venv"].map((name) => paths.join(root, name))) {
    if (place.info.platform === "win32") {
      const path = paths.join(folder, "Scripts/python.exe");
      if (await exists(path)) return { path, hasDebugpy: await exists(folder, "Lib/site-packages/debugpy") };
    } else if (await exists(folder, "bin/python")) {
      const versions = await fs.readDirectory(paths.join(folder, "lib")).catch(() => []);
      const found = await Promise.all(versions.map(({ name }) => exists(folder, "lib", name, "site-packages/debugpy")));
      return { path: paths.join(folder, "bin/python"), hasDebugpy: found.includes(true) };
    }
  }
  return undefined;
}

const debugpy: Preset = async (place, configured) => {
  const project = configured ? undefined : await projectPython(place);
  let host = project?.hasDebugpy ? project.path : undefined;
  let pydevd: string | undefined;
  for (const candidate of [...(configured ? [configured] : []), "python3", "python", "/usr/bin/python3"]) {
    if (host) break;
    pydevd = (await place.capture([candidate, "-c", FIND_DEBUGPY]))?.trim();
    if (pydevd !== undefined) host = candidate;
  }
  if (!host) throw missing("No Python here has debugpy.", "Run `pip install debugpy`, or install python3-debugpy.");
  const python = configured ?? project?.path;
  const loan = pydevd && python !== host ? ["-c", LEND_FOLDER, place.paths.dirname(pydevd)] : [];
  // A child process would otherwise wait for a debugger of its own.
  const shared = { subProcess: false, variablePresentation: { special: "hide", function: "hide", class: "hide" } };
  return {
    name: "debugpy",
    command: { argv: [host, "-m", "debugpy.adapter"], cwd: place.neutral },
    launch: {
      ...shared,
      console: "internalConsole",
      ...(python && { python: [python, ...loan], debugLauncherPython: host }),
    },
    attach: shared,
    evaluateContext: "repl",
    followsConnect: true,
    translate: ({ pid, port, ...rest }) => ({
      ...rest,
      ...(pid !== undefined && { processId: pid }),
      ...(port !== undefined && { connect: { host: "127.0.0.1", port } }),
    }),
  };
};

const lldb: Preset = async (place) => {
  const search =
    place.info.platform === "win32" ? ["where", "lldb-dap"] : ["/bin/sh", "-c", FIRST_FOUND, "sh", ...LLDB_NAMES];
  const path = (await place.capture(search))?.split(/\r?\n/)[0];
  if (!path) throw missing("Neither lldb-dap nor lldb-vscode is on the PATH.", "Install the lldb package.");
  return {
    name: "lldb",
    command: { argv: [path], cwd: place.root },
    launch: {
      // Containers forbid turning address randomization off.
      disableASLR: false,
      // The program would otherwise wait on a terminal that nobody types in.
      ...(place.info.platform !== "win32" && { preRunCommands: ["settings set target.input-path /dev/null"] }),
    },
    // Older versions take variables only as a list.
    translate: ({ env, ...rest }) => ({
      ...rest,
      ...(env !== undefined && {
        env: Array.isArray(env) ? env : Object.entries(Object(env)).map((pair) => pair.join("=")),
      }),
    }),
  };
};

const gdb: Preset = async (place) => {
  const version = /(\d+)\.\d+\S*\s*$/m.exec((await place.capture(["gdb", "--version"])) ?? "")?.[1];
  const hint = "Install gdb 14 or later, built with Python, or use lldb.";
  if (!version) throw missing("gdb is not on the PATH.", hint);
  if (Number(version) < 14) throw missing(`gdb ${version} does not speak the Debug Adapter Protocol.`, hint);
  return {
    name: "gdb",
    command: { argv: ["gdb", "--quiet", "--interpreter=dap"], cwd: place.root },
    translate: ({ stopOnEntry, port, ...rest }) => ({
      ...rest,
      ...(stopOnEntry === true && { stopAtBeginningOfMainSubprogram: true }),
      ...(port !== undefined && { target: `127.0.0.1:${port}` }),
    }),
  };
};

const node: Preset = async (place) => {
  if (!place.info.programs.node && (await place.capture(["node", "--version"])) === undefined) {
    throw missing("node is not on the PATH.", "Install Node 20 or later.");
  }
  return { name: "node", command: "node-adapter" };
};

export const PRESETS: ReadonlyMap<string, Preset> = new Map(Object.entries({ debugpy, node, lldb, gdb }));

// A debug adapter for Node programs: DAP on stdio, and the inspector protocol towards the program.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { messageOf } from "../../../errors.ts";
import { createFrameReader, frame } from "../framing.ts";
import { findInspector, type LaunchArguments, startDebuggee } from "./debuggee.ts";
import { Inspector } from "./inspector.ts";
import { Program, THREAD } from "./program.ts";

const CAPABILITIES: Dap.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  exceptionBreakpointFilters: [
    { filter: "all", label: "All exceptions" },
    { filter: "uncaught", label: "Uncaught exceptions" },
  ],
};

let seq = 0;
let child: ChildProcess | undefined;
let inspector: Inspector | undefined;
let debugged: Program | undefined;

function send(message: object): boolean {
  return process.stdout.write(frame({ seq: ++seq, ...message }));
}

function emit(event: string, body?: object): boolean {
  return send({ type: "event", event, body });
}

function program(): Program {
  if (!debugged) throw new Error("No program has been launched.");
  return debugged;
}

function requireIdle(): void {
  if (child || inspector) throw new Error("This adapter has a program already.");
}

async function connect(url: string, entry?: "stop" | "pass"): Promise<Inspector> {
  inspector = await Inspector.connect(url);
  debugged = new Program(inspector, emit, entry);
  await debugged.enable();
  emit("initialized");
  return inspector;
}

const HANDLERS: Record<string, (args: never) => unknown> = {
  initialize: () => CAPABILITIES,
  async launch(args: LaunchArguments) {
    requireIdle();
    const started = startDebuggee(args, {
      onOutput: (category, output) =>
        emit("output", { category, output }) ? undefined : once(process.stdout, "drain"),
      onExit(exitCode) {
        emit("exited", { exitCode });
        emit("terminated");
      },
    });
    child = started.child;
    await connect(await started.url, args.stopOnEntry ? "stop" : "pass");
    emit("process", { name: args.program, systemProcessId: child.pid, startMethod: "launch" });
  },
  async attach({ port }: { port?: unknown }) {
    requireIdle();
    (await connect(await findInspector(port))).once("close", () => emit("terminated"));
  },
  setBreakpoints: async ({ source, breakpoints = [] }: Dap.SetBreakpointsArguments) => ({
    breakpoints: await program().breakpoints.replace(source.path ?? "", breakpoints),
  }),
  setExceptionBreakpoints: ({ filters }: Dap.SetExceptionBreakpointsArguments) => program().stopOnExceptions(filters),
  configurationDone: () => program().run(),
  threads: () => ({ threads: [{ id: THREAD, name: "main" }] }),
  stackTrace({ startFrame = 0, levels }: Dap.StackTraceArguments) {
    const all = program().stack();
    return { stackFrames: all.slice(startFrame, levels ? startFrame + levels : undefined), totalFrames: all.length };
  },
  scopes: ({ frameId }: Dap.ScopesArguments) => ({ scopes: program().scopes(frameId) }),
  variables: async ({ variablesReference }: Dap.VariablesArguments) => ({
    variables: await program().values.variables(variablesReference),
  }),
  evaluate: ({ expression, frameId, timeoutMs }: Dap.EvaluateArguments & { timeoutMs?: number }) =>
    program().evaluate(expression, frameId, timeoutMs),
  continue: () => program().resume("resume"),
  next: () => program().resume("stepOver"),
  stepIn: () => program().resume("stepInto"),
  stepOut: () => program().resume("stepOut"),
  pause: () => program().pause(),
  disconnect() {
    child?.kill("SIGKILL");
    inspector?.close();
  },
};

async function answer({ seq: request_seq, command, arguments: args }: Dap.Request): Promise<void> {
  const response = { type: "response", request_seq, command };
  try {
    const handler = Object.hasOwn(HANDLERS, command) ? HANDLERS[command] : undefined;
    if (!handler) throw new Error(`The Node adapter has only these requests: ${Object.keys(HANDLERS).join(", ")}.`);
    send({ ...response, success: true, body: (await handler((args ?? {}) as never)) ?? {} });
  } catch (error) {
    send({ ...response, success: false, message: messageOf(error) });
  }
}

process.on("exit", () => child?.kill("SIGKILL"));
process.stdin
  .on(
    "data",
    createFrameReader((message) => void answer(message as Dap.Request)),
  )
  .on("end", () => process.exit());

import type { Debugger, Runtime } from "node:inspector";
import { fileURLToPath } from "node:url";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { Breakpoints } from "./breakpoints.ts";
import { Escapes } from "./escapes.ts";
import type { Inspector } from "./inspector.ts";
import { show, Values } from "./values.ts";

export const THREAD = 1;

/** A child process that inherited these flags would wait for a debugger for ever. */
const DROP_FLAGS = 'process.execArgv = process.execArgv.filter((flag) => !flag.startsWith("--inspect"))';

type Emit = (event: string, body?: object) => void;

/** A running program, as DAP sees it. */
export class Program {
  readonly breakpoints: Breakpoints;
  readonly values: Values;
  readonly #inspector: Inspector;
  readonly #emit: Emit;
  readonly #urls = new Map<string, string>();
  #frames: Debugger.CallFrame[] | undefined;
  readonly #escapes: Escapes;
  #expected = "breakpoint";
  #onlyUncaught = false;
  /** Set until the pause that Node makes before a launched program's first statement. */
  #entry: "stop" | "pass" | undefined;

  constructor(inspector: Inspector, emit: Emit, entry?: "stop" | "pass") {
    this.#inspector = inspector;
    this.#emit = emit;
    this.#entry = entry;
    this.#escapes = new Escapes(inspector);
    this.values = new Values(inspector);
    this.breakpoints = new Breakpoints(inspector, (breakpoint) =>
      emit("breakpoint", { reason: "changed", breakpoint }),
    );
    inspector.on("Debugger.scriptParsed", ({ scriptId, url }: Debugger.ScriptParsedEventDataType) => {
      if (url) this.#urls.set(scriptId, url);
    });
    inspector.on("Debugger.paused", (pause: Debugger.PausedEventDataType) => void this.#onPause(pause).catch(() => {}));
    // A worker thread inherits the order to wait for a debugger.
    inspector.on("NodeWorker.attachedToWorker", ({ sessionId }: { sessionId: string }) => {
      const message = JSON.stringify({ id: 1, method: "Runtime.runIfWaitingForDebugger" });
      inspector.send("NodeWorker.sendMessageToWorker", { sessionId, message }).catch(() => {});
    });
    inspector.on("NodeRuntime.waitingForDisconnect", () => inspector.close());
  }

  async enable(): Promise<void> {
    await this.#inspector.send("NodeRuntime.notifyWhenWaitingForDisconnect", { enabled: true });
    await this.#inspector.send("NodeWorker.enable", { waitForDebuggerOnStart: false });
    await this.#inspector.send("Debugger.enable");
    await this.#inspector.send("Debugger.setBlackboxPatterns", { patterns: ["^node:"] });
  }

  async run(): Promise<void> {
    await this.#inspector.send("Runtime.runIfWaitingForDebugger");
  }

  async stopOnExceptions(filters: string[]): Promise<void> {
    this.#onlyUncaught = filters.includes("uncaught") && !filters.includes("all");
    await this.#inspector.send("Debugger.setAsyncCallStackDepth", { maxDepth: this.#onlyUncaught ? 32 : 0 });
    await this.#inspector.send("Debugger.setPauseOnExceptions", { state: filters.length > 0 ? "all" : "none" });
  }

  async resume(method: "resume" | "stepOver" | "stepInto" | "stepOut"): Promise<void> {
    this.#frame(0);
    this.#frames = undefined;
    this.#expected = method === "resume" ? "breakpoint" : "step";
    this.values.forget();
    await this.#inspector.send(`Debugger.${method}`);
  }

  async pause(): Promise<void> {
    this.#expected = "pause";
    await this.#inspector.send("Debugger.pause");
  }

  /** Without Node's own frames, unless there are no others. */
  stack(): DebugProtocol.StackFrame[] {
    const all = (this.#frames ?? []).map(({ functionName, location }, index) => {
      const url = this.#urls.get(location.scriptId) ?? "";
      const source = url.startsWith("file:")
        ? { path: fileURLToPath(url) }
        : url.startsWith("/")
          ? { path: url }
          : { name: url };
      const column = (location.columnNumber ?? 0) + 1;
      return { id: index + 1, name: functionName || "(anonymous)", source, line: location.lineNumber + 1, column };
    });
    const own = all.filter(({ source }) => !source.name?.startsWith("node:"));
    return own.length > 0 ? own : all;
  }

  scopes(frameId: number): DebugProtocol.Scope[] {
    return this.values.scopes(this.#frame(frameId - 1));
  }

  async evaluate(expression: string, frameId: number | undefined, timeoutMs = 30_000): Promise<object> {
    // A little later than the client gives up, so that it sees a timeout and not a failure.
    const params = { expression, generatePreview: true, silent: true, objectGroup: "pawl", timeout: timeoutMs + 100 };
    const { result, exceptionDetails } = await (frameId === undefined
      ? this.#inspector.send<Runtime.EvaluateReturnType>("Runtime.evaluate", params)
      : this.#inspector.send<Runtime.EvaluateReturnType>("Debugger.evaluateOnCallFrame", {
          ...params,
          callFrameId: this.#frame(frameId - 1).callFrameId,
        }));
    if (exceptionDetails) throw new Error(show(result));
    const { value, ...rest } = this.values.describe(result);
    return { result: value, ...rest };
  }

  #frame(index: number): Debugger.CallFrame {
    const frame = this.#frames?.[index];
    if (!frame) throw new Error(this.#frames ? "There is no such frame." : "The program is not stopped.");
    return frame;
  }

  async #onPause(pause: Debugger.PausedEventDataType): Promise<void> {
    const { callFrames, reason, data, hitBreakpoints = [] } = pause;
    const isException = reason === "exception" || reason === "promiseRejection";
    if (isException && this.#onlyUncaught && !Object(data).uncaught && !(await this.#escapes.reachesModuleTop(pause))) {
      // A step that was under way goes on to the handler.
      await this.#inspector.send(this.#expected === "step" ? "Debugger.stepOver" : "Debugger.resume");
      return;
    }
    const isHit = hitBreakpoints.length > 0;
    const entry = this.#entry;
    const isEntry = reason === "Break on start" || (entry !== undefined && reason === "ambiguous");
    if (isEntry) {
      this.#entry = undefined;
      if (entry) await this.#inspector.send("Runtime.evaluate", { expression: DROP_FLAGS, silent: true });
      if (entry !== "stop" && reason !== "ambiguous" && !isHit) {
        await this.#inspector.send("Debugger.resume");
        return;
      }
    }
    this.#frames = callFrames;
    this.#emit("stopped", {
      reason: isException ? "exception" : isHit ? "breakpoint" : isEntry && entry === "stop" ? "entry" : this.#expected,
      ...(isException && { text: show(data as Runtime.RemoteObject) }),
      threadId: THREAD,
      allThreadsStopped: true,
    });
  }
}

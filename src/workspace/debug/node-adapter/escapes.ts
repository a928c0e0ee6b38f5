import type { Debugger } from "node:inspector";
import { type AnyNode, parse } from "acorn";
import type { Inspector } from "./inspector.ts";

const MAX_PARSED = 50;

type Position = Pick<Debugger.Location, "scriptId" | "lineNumber" | "columnNumber">;

interface Script {
  tree: AnyNode;
  lineStarts: number[];
}

/** The nodes around an offset, innermost first. */
function around(node: AnyNode, offset: number): AnyNode[] {
  const inner = (Object.values(node).flat() as (AnyNode | null)[]).find(
    (child) => typeof child?.type === "string" && child.start <= offset && offset < child.end,
  );
  return inner ? [...around(inner, offset), node] : [node];
}

/**
 * Node's loader catches what escapes the top level of an ES module, so V8 never calls that uncaught. This reads the
 * source of each frame to tell whether an exception gets that far.
 */
export class Escapes {
  readonly #inspector: Inspector;
  readonly #modules = new Set<string>();
  readonly #scripts = new Map<string, Script | undefined>();

  constructor(inspector: Inspector) {
    this.#inspector = inspector;
    inspector.on("Debugger.scriptParsed", ({ scriptId, isModule }: Debugger.ScriptParsedEventDataType) => {
      if (isModule) this.#modules.add(scriptId);
    });
  }

  async reachesModuleTop({ callFrames, asyncStackTrace }: Debugger.PausedEventDataType): Promise<boolean> {
    // An async function that has been resumed is called by Node's own queue of tasks.
    const resumed = callFrames.findIndex(({ functionName }) =>
      /^(processTicksAndRejections|runNextTicks)$/.test(functionName),
    );
    const callers: Position[] = callFrames.slice(0, resumed < 0 ? undefined : resumed).map(({ location }) => location);
    const awaiters: Position[] = [];
    for (let trace = asyncStackTrace; trace?.description === "await"; trace = trace.parent) {
      awaiters.push(...trace.callFrames);
    }
    if (![...callers, ...awaiters].some(({ scriptId }) => this.#modules.has(scriptId))) return false;
    const verdict = await this.#follow(callers, false);
    return (verdict === "rejects" ? await this.#follow(awaiters, true) : verdict) === "escapes";
  }

  /** Past an async function the exception is a rejection, which goes on only where it is awaited or returned. */
  async #follow(positions: Position[], startsRejected: boolean): Promise<"escapes" | "rejects" | "stops"> {
    let isRejection = startsRejected;
    for (const { scriptId, lineNumber, columnNumber = 0 } of positions) {
      const script = await this.#script(scriptId);
      if (!script) return "stops";
      const all = around(script.tree, (script.lineStarts[lineNumber] ?? 0) + columnNumber);
      const owner = all.find(({ type }) => type.includes("Function"));
      const nodes = owner ? all.slice(0, all.indexOf(owner)) : all;
      if (isRejection) {
        const use = nodes[nodes.findIndex(({ type }) => type === "CallExpression") + 1];
        if (use?.type === "AwaitExpression") isRejection = false;
        else if (use && use.type !== "ReturnStatement") return "stops";
      }
      const isGuarded = nodes.some(
        (node) => node.type === "TryStatement" && node.handler && nodes.includes(node.block),
      );
      if (isGuarded && !isRejection) return "stops";
      if (!owner) return this.#modules.has(scriptId) ? "escapes" : "stops";
      isRejection ||= "async" in owner && owner.async;
    }
    return isRejection ? "rejects" : "stops";
  }

  async #script(scriptId: string): Promise<Script | undefined> {
    if (!this.#scripts.has(scriptId)) {
      if (this.#scripts.size >= MAX_PARSED) this.#scripts.clear();
      this.#scripts.set(scriptId, await this.#parse(scriptId).catch(() => undefined));
    }
    return this.#scripts.get(scriptId);
  }

  async #parse(scriptId: string): Promise<Script> {
    const { scriptSource } = await this.#inspector.send<Debugger.GetScriptSourceReturnType>(
      "Debugger.getScriptSource",
      { scriptId },
    );
    const sourceType = this.#modules.has(scriptId) ? "module" : "script";
    const breaks = [...scriptSource.matchAll(/\r\n|[\n\r\u2028\u2029]/g)];
    return {
      tree: parse(scriptSource, { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true }),
      lineStarts: [0, ...breaks.map((found) => found.index + found[0].length)],
    };
  }
}

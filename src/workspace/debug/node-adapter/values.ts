import type { Debugger, Runtime } from "node:inspector";
import type { DebugProtocol } from "@vscode/debugprotocol";
import type { Inspector } from "./inspector.ts";

const MAX_TEXT = 100_000;
const MAX_MEMBERS = 10_000;
const WRAPPER = ["exports", "require", "module", "__filename", "__dirname"];

type Container = { scopes: Debugger.Scope[] } | { object: Runtime.RemoteObject };

/** One line, much as `util.inspect` would begin it. */
export function show(object: Runtime.RemoteObject): string {
  const { type, subtype, value, description = "", preview } = object;
  if (type === "string") return JSON.stringify(value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value);
  if (type === "undefined") return type;
  if (subtype === "null") return subtype;
  if (type === "function") return description.split("\n", 1)[0] ?? "";
  if (subtype === "error") return description.split("\n    at ", 1)[0] ?? "";
  if (type !== "object" || !preview || subtype === "date" || subtype === "regexp") return description || String(value);

  const isList = subtype === "array" || subtype === "typedarray";
  const brief = (kind: string, text = "(getter)"): string =>
    kind === "string" ? JSON.stringify(text) : kind === "function" ? "[Function]" : text;
  const parts = preview.entries
    ? preview.entries.map((entry) =>
        [entry.key, entry.value].flatMap((side) => (side ? [brief(side.type, side.description)] : [])).join(" => "),
      )
    : preview.properties
        .filter(({ name }) => subtype !== "typedarray" || /^\d+$/.test(name))
        .map((each) => (isList && /^\d+$/.test(each.name) ? "" : `${each.name}: `) + brief(each.type, each.value));
  const inside = [...parts, ...(preview.overflow ? ["…"] : [])].join(", ");
  const label = description === "Object" || (subtype === "array" && !preview.overflow) ? "" : `${description} `;
  return label + (isList ? `[${inside}]` : inside ? `{ ${inside} }` : "{}");
}

/** Runs in the debuggee. */
function firstItems(this: ArrayLike<unknown>, count: number): unknown[] {
  return Array.from({ length: count }, (_, index) => this[index]);
}

/** The objects and scopes of one stop, by DAP's references. */
export class Values {
  readonly #inspector: Inspector;
  readonly #containers = new Map<number, Container>();
  #count = 0;

  constructor(inspector: Inspector) {
    this.#inspector = inspector;
  }

  /** Numbers are not used again, so an old reference fails rather than names something else. */
  forget(): void {
    this.#containers.clear();
    this.#inspector.send("Runtime.releaseObjectGroup", { objectGroup: "pawl" }).catch(() => {});
  }

  describe(object: Runtime.RemoteObject): { value: string; type: string; variablesReference: number } {
    const hasMembers = object.type === "object" && object.objectId !== undefined;
    const type = object.className ?? object.subtype ?? object.type;
    return { value: show(object), type, variablesReference: hasMembers ? this.#keep({ object }) : 0 };
  }

  /** The function's blocks and its own scope are shown as one. */
  scopes({ scopeChain }: Debugger.CallFrame): DebugProtocol.Scope[] {
    const own = Math.max(1, scopeChain.findIndex(({ type }) => type === "local" || type === "module") + 1);
    const locals = this.#keep({ scopes: scopeChain.slice(0, own).filter(({ type }) => type !== "global") });
    return [
      { name: "Locals", presentationHint: "locals", variablesReference: locals, expensive: false },
      ...scopeChain.slice(own).map((scope) => ({
        name: scope.type,
        variablesReference: this.#keep({ scopes: [scope] }),
        expensive: scope.type === "global",
      })),
    ];
  }

  async variables(reference: number): Promise<DebugProtocol.Variable[]> {
    const container = this.#containers.get(reference);
    if (!container) throw new Error(`There is no reference ${reference} at this stop.`);
    const objects = "object" in container ? [container.object] : container.scopes.map(({ object }) => object);
    const found = new Map<string, Runtime.RemoteObject | undefined>();
    for (const object of objects) {
      for (const { name, value } of await this.#properties(object)) if (!found.has(name)) found.set(name, value);
    }
    const isScope = "scopes" in container;
    if (isScope && WRAPPER.every((name) => found.has(name))) for (const name of WRAPPER) found.delete(name);
    found.delete("[[Prototype]]");
    const absent = { value: isScope ? "(not yet initialized)" : "(getter)", variablesReference: 0 };
    return [...found]
      .slice(0, MAX_MEMBERS)
      .map(([name, value]) => ({ name, ...(value ? this.describe(value) : absent) }));
  }

  async #properties(object: Runtime.RemoteObject): Promise<{ name: string; value?: Runtime.RemoteObject }[]> {
    let { objectId } = object;
    const isList = object.subtype === "array" || object.subtype === "typedarray";
    if (isList && Number(/\((\d+)\)$/.exec(object.description ?? "")?.[1]) > MAX_MEMBERS) {
      const call = { objectId, functionDeclaration: String(firstItems), arguments: [{ value: MAX_MEMBERS }] };
      ({ objectId } = (
        await this.#inspector.send<Runtime.CallFunctionOnReturnType>("Runtime.callFunctionOn", call)
      ).result);
    }
    const answer = await this.#inspector.send<
      Runtime.GetPropertiesReturnType & { privateProperties?: Runtime.InternalPropertyDescriptor[] }
    >("Runtime.getProperties", { objectId, ownProperties: true, generatePreview: true });
    return [...answer.result, ...(answer.privateProperties ?? []), ...(answer.internalProperties ?? [])];
  }

  #keep(container: Container): number {
    this.#containers.set(++this.#count, container);
    return this.#count;
  }
}

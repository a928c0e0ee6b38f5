import type { Runtime } from "../api/runtime.ts";
import type { ToolMode } from "./contract.ts";
import { createModelTools, type ModelTools, type ModelToolsOptions } from "./model-tools.ts";
import { createNativeTools } from "./native-tools.ts";

/** The tools for programs, those passed through one by one, or both: by connector, with `*` for the rest. */
export function createModalTools(
  runtime: Runtime,
  modes: Readonly<Record<string, ToolMode>>,
  options: Omit<ModelToolsOptions, "connectors"> = {},
): ModelTools {
  const byName = new Map(Object.entries(modes));
  const usual = byName.get("*") ?? "code";
  const modeOf = (connector: string): ToolMode => byName.get(connector) ?? usual;
  const inUse = [usual, ...byName.values()];
  /** A set that has every connector is not narrowed, since narrowing starts them all. */
  const without = (left: ToolMode): ModelToolsOptions =>
    inUse.includes(left) ? { ...options, connectors: (name) => modeOf(name) !== left } : options;
  const code = inUse.some((mode) => mode !== "native") ? createModelTools(runtime, without("native")) : undefined;
  const native = createNativeTools(runtime, { ...without("code"), runTools: !code });
  const passesAny = inUse.some((mode) => mode !== "code");

  return {
    list: async () => (await Promise.all([code?.list() ?? [], passesAny ? native.list() : []])).flat(),
    // Every native name has the separator, and none of Pawl's own has.
    call: (name, args, context) =>
      (!code || (passesAny && name.includes("__")) ? native : code).call(name, args, context),
  };
}

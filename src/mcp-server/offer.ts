import type { Tool } from "@modelcontextprotocol/server";
import type { Runtime } from "../api/runtime.ts";
import { createModelTools, type ModelTools, type ModelToolsOptions } from "../model-tools/model-tools.ts";
import { createNativeTools } from "../model-tools/native-tools.ts";
import type { Mode, Modes } from "../setup/settings.ts";

export type OfferOptions = Omit<ModelToolsOptions, "connectors"> & {
  /** Default: `code` for all. */
  modes?: Modes;
  /** What the model is to pass on to the person. */
  notice?: string;
};

/** The tools that a client sees: those for programs, those passed through one by one, or both. */
export interface Offer {
  list(): Promise<Tool[]>;
  call: ModelTools["call"];
}

export function createOffer(runtime: Runtime, { modes = {}, notice, ...options }: OfferOptions): Offer {
  const byName = new Map(Object.entries(typeof modes === "string" ? { "*": modes } : modes));
  const usual = byName.get("*") ?? "code";
  const modeOf = (connector: string): Mode => byName.get(connector) ?? usual;
  const inUse = [usual, ...byName.values()];
  /** A set that has every connector is not narrowed, since narrowing starts them all. */
  const without = (left: Mode): ModelToolsOptions =>
    inUse.includes(left) ? { ...options, connectors: (name) => modeOf(name) !== left } : options;
  const code = inUse.some((mode) => mode !== "native") ? createModelTools(runtime, without("native")) : undefined;
  const native = createNativeTools(runtime, { ...without("code"), runTools: !code });
  const passesAny = inUse.some((mode) => mode !== "code");

  return {
    async list() {
      const lists = await Promise.all([code?.list() ?? [], passesAny ? native.list() : []]);
      return lists.flat().map(({ name, description, inputSchema, readOnly }, at) => ({
        name,
        // Many clients never show a server's instructions to the model.
        description: notice && at === 0 ? `${notice}\n\n${description}` : description,
        inputSchema: inputSchema as Tool["inputSchema"],
        ...(readOnly && { annotations: { readOnlyHint: true } }),
      }));
    },
    // Every native name has the separator, and none of Pawl's own has.
    call: (name, args, context) =>
      (!code || (passesAny && name.includes("__")) ? native : code).call(name, args, context),
  };
}

import { z } from "zod";
import type { Connector } from "../../src/catalog/connector.ts";
import { type RigOptions, rig } from "./rig.ts";

const run = (args: unknown) => args;
const object = (properties: Record<string, unknown>, required: string[] = [], rest = {}) => ({
  type: "object",
  properties,
  required,
  ...rest,
});
const [string, number] = [{ type: "string" }, { type: "number" }];

const bank = {
  balance: { readOnly: true, input: object({ of: string }, ["of"]), run: () => 5 },
  open: { run },
  transfer: {
    input: object({ to: string, amount: number, tags: { type: "array", items: string } }, ["to", "amount"]),
    run,
  },
  "set-state": { input: object({ state: { enum: ["open", "closed"] } }, ["state"]), run },
  pay: {
    input: {
      anyOf: [
        object({ by: { const: "card" }, id: number }, ["by"]),
        object({ by: { const: "wire" }, id: string }, ["by"]),
      ],
    },
    run,
  },
  unchecked: { input: object({ n: { type: "number", pattern: "(" }, m: { $ref: "#/nowhere" } }, ["n"]), run },
  typed: { input: z.object({ to: z.string(), n: z.coerce.number(), memo: z.string().default("") }), run },
  lenient: { input: z.object({ n: z.preprocess(Number, z.number()), m: z.number().catch(0) }), run },
};

const listing = { tools: [{ name: "book", input: object({ at: string, seats: number }, ["at"]) }] };
export const calendar: Connector = {
  name: "my-calendar",
  trust: "trusted",
  values: "json",
  list: async () => listing,
  call: async (_tool, args) => args,
};

export const checkedRig = (options: RigOptions = {}) =>
  rig({ preflight: true, tools: { bank }, connectors: [calendar], policy: { allow: ["*"] }, ...options });

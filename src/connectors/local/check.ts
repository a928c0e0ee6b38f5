import { PawlError } from "../../errors.ts";
import { isRecord } from "../../values/is-record.ts";
import { isStandardSchema } from "./standard-schema.ts";
import type { LocalTool } from "./tool.ts";

export const CLAIMS = ["readOnly", "idempotent", "destructive", "openWorld", "parallel", "stale"] as const;

export const MODULE_SHAPE = "Write it as: export default { greet: { async run(args) { … } } }";

/** Checks what a user wrote. `origin` names the file or the connector in errors. */
export function checkTools(tools: unknown, origin: string): Map<string, LocalTool> {
  if (!isRecord(tools) || tools instanceof Map || tools instanceof Promise) {
    throw new PawlError("invalid_tool", `${origin} does not give an object of tools`, { hint: MODULE_SHAPE });
  }
  if (typeof tools.run === "function") {
    throw new PawlError("invalid_tool", `${origin} gives one tool with no name`, { hint: MODULE_SHAPE });
  }
  const checked = new Map<string, LocalTool>();
  // A literal `__proto__: {…}` sets the prototype instead of making a property.
  const prototype: unknown = Object.getPrototypeOf(tools);
  const entries = Object.entries(tools);
  if (isRecord(prototype) && typeof prototype.run === "function") entries.push(["__proto__", prototype]);
  for (const [name, tool] of entries) {
    const fault = name === "" ? ["has an empty name", "Give it a name."] : faultOf(tool);
    if (fault) throw new PawlError("invalid_tool", `${origin}: tool "${name}" ${fault[0]}`, { hint: fault[1] });
    checked.set(name, tool as LocalTool);
  }
  return checked;
}

function faultOf(tool: unknown): [fault: string, fix: string] | undefined {
  if (typeof tool === "function") return ["is a bare function", "Wrap it: { run: yourFunction }"];
  if (!isRecord(tool)) return ["is not an object", "Write it as { async run(args) { … } }"];
  if (typeof tool.run !== "function") {
    const other = ["execute", "handler", "call"].find((key) => typeof tool[key] === "function");
    return ["has no run function", other ? `Rename "${other}" to "run".` : "Add: async run(args) { … }"];
  }
  const breaks = (key: string, test: (value: unknown) => boolean): boolean =>
    tool[key] !== undefined && !test(tool[key]);
  if (breaks("revert", (value) => typeof value === "function")) {
    return ["has a revert that is not a function", "Write it as: async revert(args, result) { … }"];
  }
  if (breaks("description", (value) => typeof value === "string")) {
    return ["has a description that is not text", "Make it a string."];
  }
  if (breaks("examples", Array.isArray)) return ["has examples that are not a list", "Put them in an array."];
  if (breaks("timeoutMs", (value) => typeof value === "number" && value > 0 && value < 2 ** 31)) {
    return ["has a timeoutMs that is out of range", "Give milliseconds, above 0 and below 2147483648."];
  }
  for (const claim of CLAIMS) {
    if (breaks(claim, (value) => typeof value === "boolean")) {
      return [`has a ${claim} that is not true or false`, `Write ${claim}: true, or leave it out.`];
    }
  }
  for (const side of ["input", "output"]) {
    if (breaks(side, isSchema)) {
      return [`has an ${side} that is not a schema`, "Give a JSON Schema, or a Standard Schema such as z.object({…})."];
    }
    // Ignored, this key would leave the arguments unchecked with no sign of it.
    if (tool[`${side}Schema`] !== undefined && tool[side] === undefined) {
      return [`has an ${side}Schema, which Pawl does not read`, `Rename "${side}Schema" to "${side}".`];
    }
  }
  if (breaks("replay", (value) => value === "record" || value === "reexecute")) {
    return ["has an unknown replay", 'Use "record" (the default) or "reexecute".'];
  }
  if (tool.replay === "reexecute" && tool.readOnly !== true) {
    return [
      'has replay: "reexecute" but is not readOnly, so each replay would repeat its effect',
      "Add readOnly: true if it changes nothing; otherwise remove replay.",
    ];
  }
  return undefined;
}

function isSchema(value: unknown): boolean {
  if (typeof value === "boolean" || isStandardSchema(value)) return true;
  // A bare shape, { to: z.string() }, would read as a JSON Schema that allows anything.
  return isRecord(value) && !Object.values(value).some(isStandardSchema);
}

import { renderLog } from "../../values/render.ts";
import type { Thrown } from "../bridge.ts";
import { ToolCallError } from "./requests.ts";

const MAX_LENGTH = 8000;

/** Gives a `Thrown` as JSON. The value may be anything, with getters that throw. */
export function describe(thrown: unknown): string {
  const read = (key: string): string => {
    try {
      const value = (thrown as Record<string, unknown>)[key];
      if (typeof value !== "string") return "";
      return value.length > MAX_LENGTH ? `${value.slice(0, MAX_LENGTH)}…` : value;
    } catch {
      return "";
    }
  };
  const described: Thrown & { __proto__: null } = {
    __proto__: null,
    name: read("name"),
    message: read("message"),
    stack: read("stack"),
    code: read("code"),
    hint: read("hint"),
  };
  try {
    if (!(thrown instanceof Error)) {
      described.name = "";
      described.message = `Uncaught ${renderLog([thrown], MAX_LENGTH)}`;
    } else if (thrown instanceof ToolCallError && !described.message.includes(read("toolName"))) {
      described.message = `${read("toolName")}: ${described.message}`;
    }
  } catch {
    described.message ||= "Uncaught a value that cannot be shown";
  }
  return JSON.stringify(described);
}

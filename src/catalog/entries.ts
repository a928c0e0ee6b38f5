import type { JsonSchema, ToolDefinition } from "./connector.ts";

/** A tool that a caller may see. */
export interface CatalogTool {
  definition: ToolDefinition;
  /** The name that a program can write after a dot. */
  identifier: string;
  /** Whether a call waits for a person. `sometimes`: that depends on its arguments. */
  asks: "never" | "sometimes" | "always";
  /** For a tool that declares no output: the shape of its recorded results. */
  observed?: JsonSchema;
}

/** What a caller may see of one connector. */
export interface CatalogConnector {
  name: string;
  /** The global that stands for it in a program. */
  global: string;
  /** A `json` connector also takes a Date where a string is wanted. */
  values: "json" | "any";
  tools: readonly CatalogTool[];
  instructions?: string;
  /** As in `ToolListing`. */
  shared?: object;
}

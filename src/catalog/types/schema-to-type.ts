import { isRecord } from "../../values/is-record.ts";
import type { JsonSchema } from "../connector.ts";
import { printNamed } from "./print.ts";
import { readSchema } from "./tool-types.ts";
import { pascalCase, TypeNames } from "./type-names.ts";
import { type Named, reachable } from "./type-tree.ts";

const MAX_COMMENT = 2000;

/**
 * TypeScript for a schema of any draft from 4 to 2020-12, or of OpenAPI: a type called `name`, then those that it needs.
 * A `name` that cannot name a type is respelt. It rejects no valid instance. With `open: false` it is shorter, and the compiler
 * refuses unlisted keys in a literal.
 */
export function schemaToTypeScript(
  schema: JsonSchema,
  name = "Schema",
  { open = true }: { open?: boolean } = {},
): string {
  const names = new TypeNames();
  const usable = /^[A-Z_$][\w$]*$|^[a-z]+[A-Z\d_][\w$]*$/.test(name);
  const rootName = names.claim(usable ? name : pascalCase(name));
  const nameFor = (hint: string | undefined): string => (hint === undefined ? rootName : names.claim(pascalCase(hint)));
  const { type } = readSchema(schema, nameFor, { open, impliedTypes: false });
  const recursive = type.is === "named" && type.named.name === rootName;
  const root: Named = recursive
    ? type.named
    : { name: rootName, schema: isRecord(schema) ? schema : {}, type: () => type };
  const style = { direction: "input", qualifier: "", comments: MAX_COMMENT, open } as const;
  return [...reachable([{ is: "named", named: root }])].map((named) => printNamed(named, style, "")).join("");
}

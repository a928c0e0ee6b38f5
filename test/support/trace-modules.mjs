// With `node --import`, appends the URL of each module that is imported to the file that $MODULE_TRACE names.
import { appendFileSync } from "node:fs";
import { register } from "node:module";

if (!import.meta.url.endsWith("?hooks")) register(`${import.meta.url}?hooks`);

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  appendFileSync(process.env.MODULE_TRACE, `${resolved.url}\n`);
  return resolved;
}

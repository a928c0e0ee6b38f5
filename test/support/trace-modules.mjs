// With `node --import`, appends the URL of each module that is imported or required to the file that $MODULE_TRACE names.
import { appendFileSync } from "node:fs";
import { createRequire, register } from "node:module";

if (!import.meta.url.endsWith("?hooks")) {
  register(`${import.meta.url}?hooks`);
  const { cache } = createRequire(import.meta.url);
  process.on("exit", () => appendFileSync(process.env.MODULE_TRACE, Object.keys(cache).join("\n")));
}

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  appendFileSync(process.env.MODULE_TRACE, `${resolved.url}\n`);
  return resolved;
}

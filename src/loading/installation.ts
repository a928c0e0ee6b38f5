// All of Pawl that goes into an app's bundle. The rest needs files beside it (the sandbox's thread and engine, the
// kernels, native libraries), so it is loaded from the installed package when the app starts.
import { messageOf, PawlError } from "../errors.ts";

// Bundlers rewrite a `createRequire` that they see imported.
const { createRequire } = process.getBuiltinModule("node:module");

/** Where the bundle may be. A bundler leaves some of these empty, or fills them in with paths of the build. */
function places(): string[] {
  const all = [typeof __filename === "string" ? __filename : undefined, import.meta.url, process.argv[1]];
  return all.filter((place) => typeof place === "string");
}

/** `entry` is the name of an entry point, such as `pawl/agent`. */
export function loadInstalled(entry: string): unknown {
  for (const place of places()) {
    let file: string;
    try {
      file = createRequire(place).resolve(entry);
    } catch {
      continue;
    }
    try {
      return createRequire(file)(file);
    } catch (cause) {
      const remedy = "Install it again, with its dependencies. On Node 21 to 22.11, mark it external in the bundler.";
      throw new PawlError("not_installed", `${file} failed to load: ${messageOf(cause)}`, { hint: remedy, cause });
    }
  }
  throw new PawlError("not_installed", `"${entry}" cannot be found from ${places()[0]}. A bundle does not hold Pawl.`, {
    hint: 'Install the package "pawl" in the folder of the bundle or above it, on the machine that runs it.',
  });
}

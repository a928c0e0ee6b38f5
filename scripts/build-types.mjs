// Builds dist/types/: the declarations that the entry points reach.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";

const all = "dist/all-types";
const kept = "dist/types";

export function buildTypes() {
  const compiler = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  execFileSync(process.execPath, [compiler, "--emitDeclarationOnly", "--stripInternal", "--outDir", all], {
    stdio: "inherit",
  });
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const reached = new Set(Object.values(exports).flatMap(({ types }) => (types ? relative(kept, types) : [])));
  for (const file of reached) {
    const imports = readFileSync(join(all, file), "utf8").matchAll(/(?:from |import\(?\s?)"(\.[^"]+)\.[jt]s"/g);
    for (const [, path] of imports) reached.add(join(dirname(file), `${path}.d.ts`));
    mkdirSync(dirname(join(kept, file)), { recursive: true });
    renameSync(join(all, file), join(kept, file));
  }
  rmSync(all, { recursive: true });
}

import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "./support/project.ts";

const read = (path: string): string => readFileSync(join(CHECKOUT, path), "utf8");
const manifest: { exports: Record<string, { types?: string }>; dependencies: object } = JSON.parse(
  read("package.json"),
);

/** Each name that a source file exports, with `type` before one that is only a type. */
function exportsOf(path: string): string[] {
  const source = read(path);
  const listed = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, type = "", list = ""]) =>
    (list.match(/\w[\w ]*\w/g) ?? []).map((name) => type + name.replace(/\w+ as /, "")),
  );
  const declared = [...source.matchAll(/^export (?:async )?(\w+) (\w+)/gm)].map(([, kind, name]) =>
    kind === "type" || kind === "interface" ? `type ${name}` : String(name),
  );
  const starred = [...source.matchAll(/^export (type )?\* from "(.+)"/gm)].flatMap(([, type, from = ""]) =>
    exportsOf(join(dirname(path), from)).map((name) => (type ? name.replace(/^(type )?/, type) : name)),
  );
  return [...listed, ...declared, ...starred];
}

// Every name is a promise: one may be added, with `vitest run test/exports.test.ts --update`, but none removed.
test("each entry point exports just the names in exports.txt", async () => {
  const sections = Object.entries(manifest.exports).flatMap(([entry, { types }]) => {
    if (!types) return [];
    const names = exportsOf(types.replace("dist/types", "src").replace(".d.ts", ".ts"));
    return [join("pawl", entry), ...names.sort().map((name) => `  ${name}`)];
  });
  await expect(`${sections.join("\n")}\n`).toMatchFileSnapshot("exports.txt");
});

test("the dependencies are just the packages that the built code loads", () => {
  const files = readdirSync(join(CHECKOUT, "dist")).filter((name) => name.endsWith(".js") && name !== "command.js");
  const library = files.map((name) => read(`dist/${name}`)).join("\n");
  const command = read("dist/command.js").replaceAll("\\\n", "");
  const specifiers = [
    ...library.matchAll(/(?:^(?:import.*|\}) from |\bimport\(|import\.meta\.url\)\()"([^.#"][^"]*)"/gm),
    ...command.matchAll(/\b(?:require|pawlHost\.import)\(\s*"([^.#"][^"]*)"/g),
  ].map(([, specifier = ""]) => specifier);
  const packages = specifiers.filter((name) => !isBuiltin(name)).map((name) => /^(@[^/]+\/)?[^/]+/.exec(name)?.[0]);
  expect(new Set(packages)).toEqual(new Set([...Object.keys(manifest.dependencies), "pawl"]));
});

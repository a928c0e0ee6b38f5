import { isBuiltin } from "node:module";

/**
 * Small libraries, most of which every command loads. As files of their own, they take longer to load than all the rest
 * of a short run.
 */
const INLINED = /^(commander|jsonc-parser|smol-toml|zod\/mini)$/;

/**
 * Leaves every other package outside the bundle.
 * @type {import("esbuild").Plugin}
 */
export const inlineLibraries = {
  name: "inline-libraries",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer }) => {
      if (kind === "entry-point" || INLINED.test(path)) return undefined;
      // A module has no `require`, which an inlined CommonJS library calls for Node's own modules.
      if (kind === "require-call" && isBuiltin(path)) return { path, namespace: "builtin" };
      return isBuiltin(path) || !/node_modules[\\/]/.test(importer) ? { path, external: true } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

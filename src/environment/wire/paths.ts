import { fileURLToPath, pathToFileURL } from "node:url";
import * as z from "zod/mini";
import { PawlError } from "../../errors.ts";
import type { DiscoveredRoot, TextFile } from "../capabilities.ts";

/** The path's own form says which system it is of: the two ends need not be alike. */
export function toUri(path: string): string {
  const windows = /^([a-z]:[\\/]|\\\\)/i.test(path);
  if (!windows && !path.startsWith("/")) {
    throw new PawlError("io_error", `The path ${JSON.stringify(path.slice(0, 200))} is not absolute.`, {
      hint: "Give the whole path, as the environment names it.",
    });
  }
  return pathToFileURL(path, { windows }).href;
}

/** A `file:` URI, as a path. */
export const uriPath = z.pipe(
  z.string().check(z.maxLength(32_768)),
  z.transform((uri, context): string => {
    try {
      return fileURLToPath(uri, { windows: /^file:\/\/(\/[a-z]:\/|(?!localhost\/)[^/])/i.test(uri) });
    } catch {
      context.issues.push({ code: "custom", message: "expected a file: URI", input: undefined });
      return "";
    }
  }),
);

const textFile = z.object({ path: uriPath, contents: z.string() });
const maybeFile = z.pipe(
  z.nullish(textFile),
  z.transform((file) => file ?? null),
);

export const discoveredRoot = z.object({
  id: z.string(),
  path: uriPath,
  plugin: z._default(z.nullable(z.object({ manifest: textFile, mcpConfig: maybeFile, appsConfig: maybeFile })), null),
  skills: z.array(z.object({ instructions: textFile, metadata: maybeFile })),
  namespaceManifests: z.array(textFile),
  warnings: z.array(z.string()),
  error: z._default(z.nullable(z.string()), null),
});

/** The reverse of `discoveredRoot`. */
export function rootWithUris(root: DiscoveredRoot): object {
  const file = (item: TextFile | null): TextFile | null => item && { ...item, path: toUri(item.path) };
  const { plugin } = root;
  return {
    ...root,
    path: toUri(root.path),
    plugin: plugin && {
      manifest: file(plugin.manifest),
      mcpConfig: file(plugin.mcpConfig),
      appsConfig: file(plugin.appsConfig),
    },
    skills: root.skills.map((skill) => ({ instructions: file(skill.instructions), metadata: file(skill.metadata) })),
    namespaceManifests: root.namespaceManifests.map(file),
  };
}

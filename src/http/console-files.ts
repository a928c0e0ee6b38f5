import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { getMimeType } from "hono/utils/mime";

/** The console's files by the path of their URL. They are read once, so that no request ever names a file on disk. */
export function readConsole(folder: string | undefined): Map<string, () => Response> {
  const files = new Map<string, () => Response>();
  if (folder === undefined || !existsSync(folder)) return files;
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = join(entry.parentPath, entry.name);
    const bytes = readFileSync(file);
    const path = `/${relative(folder, file).replaceAll(sep, "/")}`;
    const type = getMimeType(file) ?? "application/octet-stream";
    files.set(path === "/index.html" ? "/" : path, () => new Response(bytes, { headers: { "Content-Type": type } }));
  }
  return files;
}

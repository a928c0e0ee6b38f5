import { lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { messageOf, PawlError } from "../../errors.ts";
import type { Confinement } from "../process.ts";
import { findProgram } from "./programs.ts";

type Access = "writable" | "readOnly" | "hidden" | "private";

/** The kernel's settings obey the user id alone, so a confined root could otherwise change them. */
const KERNEL_SETTINGS = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];

export function cannotConfine(reason: string, hint?: string): PawlError {
  const message = `The command cannot be confined: ${reason.replace(/\.$/, "")}.`;
  return new PawlError("confinement_unavailable", message, hint === undefined ? {} : { hint });
}

/** Bubblewrap's arguments for the files that a process sees. The rule for the nearest folder holds; at one path, the strictest. */
export function mountsFor(
  { writable, readOnly = [], hidden = [] }: Confinement,
  cwd: string,
  program: string,
): string[] {
  const rules = new Map<string, Access>([
    ["/", "readOnly"],
    ["/tmp", "private"],
  ]);
  const accessAt = (path: string): Access => rules.get(path) ?? accessAt(dirname(path));

  for (const path of writable) {
    const real = resolveIfPresent(path);
    if (real === undefined) throw cannotConfine(`the writable path ${path} does not exist`, "Create it first.");
    rules.set(real, "writable");
  }
  for (const [access, paths] of [["hidden", hidden] as const, ["readOnly", readOnly] as const]) {
    for (const path of paths) {
      const real = resolveIfPresent(path);
      if (real === undefined) continue;
      const link = linksOn(path).find((place) => accessAt(dirname(place)) === "writable");
      if (link) {
        throw cannotConfine(`${link} is a link that the command could replace`, `Protect ${real} by its real path.`);
      }
      if (accessAt(real) !== "hidden") rules.set(real, access);
    }
  }
  const folder = realpathSync(cwd);
  if (folder !== "/tmp" && accessAt(folder) === "private") rules.set(folder, "readOnly");
  // Pawl's own ripgrep is under /tmp whenever Pawl is installed there.
  const file = isAbsolute(program) ? findProgram(program) : undefined;
  const realFile = file && realpathSync(file);
  if (realFile && accessAt(realFile) === "private") rules.set(realFile, "readOnly");
  // A mount point cannot be renamed. Otherwise a process could move a protected file's folder aside and make another.
  for (const path of [...rules.keys()]) {
    for (let above = dirname(path); above !== "/"; above = dirname(above)) {
      if (accessAt(above) === "writable") rules.set(above, "writable");
    }
  }

  const mounts: string[] = [];
  const seals: string[] = [];
  for (const [path, access] of [...rules].sort(([a], [b]) => a.length - b.length)) {
    if (/^\/(proc|dev)(\/|$)/.test(path) && !path.startsWith("/dev/shm/")) {
      throw cannotConfine(`it gets a /proc and a /dev of its own, so no rule can apply to ${path}`);
    }
    if (access === "writable") mounts.push("--bind", path, path);
    else if (access === "readOnly") mounts.push("--ro-bind", path, path);
    else if (access === "private") mounts.push("--tmpfs", path);
    else if (!statSync(path).isDirectory()) mounts.push("--ro-bind", "/dev/null", path);
    else {
      mounts.push("--tmpfs", path);
      seals.push("--remount-ro", path);
    }
    if (path === "/") {
      mounts.push("--dev", "/dev", "--proc", "/proc", ...KERNEL_SETTINGS.flatMap((at) => ["--ro-bind-try", at, at]));
    }
  }
  return [...mounts, ...seals, "--chdir", folder];
}

function resolveIfPresent(path: string): string | undefined {
  if (!isAbsolute(path)) throw cannotConfine(`${JSON.stringify(path)} is not an absolute path`);
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw cannotConfine(messageOf(error));
  }
}

/** Where each link on the way to `path` really is. */
function linksOn(path: string): string[] {
  if (path === dirname(path)) return [];
  const here = lstatSync(path).isSymbolicLink() ? [join(realpathSync(dirname(path)), basename(path))] : [];
  return [...linksOn(dirname(path)), ...here];
}

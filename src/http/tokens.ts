// Each token is a file of its own in the state folder, so making and revoking need no lock and count at once.

import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Identity, ROLES } from "../api/wire/protocol.ts";
import { messageOf, PawlError } from "../errors.ts";
import { prepareFolder, statePath } from "../setup/state-folder.ts";
import { decodeText, type TextKind } from "../setup/text-file.ts";

export const OWNER: Identity = { name: "owner", role: "operator" };
export const AGENT: Identity = { name: "agent", role: "agent", principal: "agent" };

const NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;
/** A named token carries its name, which leads to the one file to check it against. */
const NAMED_TOKEN = /^pawl\.([a-z0-9][a-z0-9_-]{0,63})\.[\w-]+$/;
const TOKEN_FILE: TextKind = { noun: "token file", code: "invalid_config", maxBytes: 4 * 1024 * 1024 };

const Stored = z.object({
  role: z.enum(ROLES),
  principal: z.string(),
  scope: z.optional(z.array(z.string())),
  createdAt: z.string(),
  sha256: z.string().check(z.regex(/^[0-9a-f]{64}$/)),
});

export type NamedToken = Identity & { createdAt: string };

/** Whom a token stands for, if anyone. */
export type Authenticate = (token: string) => Identity | undefined;

const hashOf = (token: string): Buffer => createHash("sha256").update(token).digest();
const secret = (): string => randomBytes(32).toString("base64url");
const fileOf = (home: string, name: string): string => join(statePath(home, "tokens"), `${name}.json`);

export function ownerTokenFile(home: string): string {
  return statePath(home, "token");
}

function readText(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile() || stats.size > TOKEN_FILE.maxBytes) throw new Error("it is not a token's file");
    return decodeText(readFileSync(path), "it", TOKEN_FILE).trim();
  } catch (cause) {
    throw new PawlError("invalid_config", `Cannot read ${path}: ${messageOf(cause)}`, { hint: "Remove it.", cause });
  }
}

/** False if the file exists. */
function writeNew(path: string, text: string): boolean {
  try {
    writeFileSync(path, `${text}\n`, { flag: "wx", mode: 0o600 });
    return true;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw new PawlError("invalid_config", `Cannot write ${path}: ${messageOf(cause)}`, {
      hint: "Set PAWL_HOME to a folder that you can write to.",
      cause,
    });
  }
}

export function checkToken(token: string, source: string): string {
  if (/^[!-~]{1,1000}$/.test(token)) return token;
  throw new PawlError("invalid_config", `${source} does not hold a token.`, {
    hint: "A token is 1 to 1,000 printable ASCII characters with no space. Correct it, or remove it.",
  });
}

export function storedOwnerToken(home: string): string | undefined {
  const file = ownerTokenFile(home);
  const text = readText(file);
  return text === undefined ? undefined : checkToken(text, file);
}

/** Made at the first start and kept, so that links and scripts outlive a restart. */
export function ownerToken(home: string): string {
  const file = ownerTokenFile(home);
  prepareFolder(home);
  writeNew(file, secret());
  const token = checkToken(readText(file) ?? "", file);
  if (statSync(file).mode & 0o077) chmodSync(file, 0o600);
  return token;
}

function readNamed(home: string, name: string): z.output<typeof Stored> | undefined {
  try {
    return Stored.parse(JSON.parse(readText(fileOf(home, name)) ?? ""));
  } catch {
    // A damaged file lets nobody in.
    return undefined;
  }
}

/** Gives the token, of which only a hash is kept. */
export function createToken(home: string, { name, role, principal = name, scope }: Identity): string {
  if (!NAME.test(name) || name === OWNER.name || name === AGENT.name) {
    throw new PawlError("invalid_argument", `A token cannot be named "${name.slice(0, 100)}".`, {
      hint: 'Use up to 64 small letters, digits, hyphens and underscores, other than "owner" and "agent".',
    });
  }
  if ([principal, ...(scope ?? [])].some((text) => text === "" || text.length > 2000)) {
    throw new PawlError("invalid_argument", "A principal or a glob is 1 to 2,000 characters.");
  }
  const token = `pawl.${name}.${secret()}`;
  const stored = { role, principal, scope, createdAt: new Date().toISOString(), sha256: hashOf(token).toString("hex") };
  prepareFolder(home);
  mkdirSync(statePath(home, "tokens"), { recursive: true, mode: 0o700 });
  if (writeNew(fileOf(home, name), JSON.stringify(stored))) return token;
  throw new PawlError("wrong_state", `A token is already named "${name}".`, {
    hint: "Revoke it, or choose another name.",
  });
}

export function listTokens(home: string): NamedToken[] {
  const folder = statePath(home, "tokens");
  const files = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder).sort() : [];
  return files.flatMap((file) => {
    const name = file.replace(/\.json$/, "");
    const stored = readNamed(home, name);
    if (!stored) return [];
    const { sha256, ...described } = stored;
    return { name, ...described };
  });
}

export function revokeToken(home: string, name: string): void {
  if (!NAME.test(name) || !statSync(fileOf(home, name), { throwIfNoEntry: false })) {
    throw new PawlError("not_found", `There is no token "${name.slice(0, 100)}".`, { hint: 'See "pawl token list".' });
  }
  rmSync(fileOf(home, name), { force: true });
}

export function createAuthenticator(home: string, tokens: { owner: string; agent?: string }): Authenticate {
  if (tokens.owner === tokens.agent) {
    throw new PawlError("invalid_config", "PAWL_AGENT_TOKEN is the same as the operator's token.", {
      hint: "Give each its own, or the agent could approve its own calls.",
    });
  }
  const owner = hashOf(tokens.owner);
  const agent = tokens.agent === undefined ? undefined : hashOf(tokens.agent);
  return (token) => {
    const hash = hashOf(token);
    if (timingSafeEqual(hash, owner)) return OWNER;
    if (agent && timingSafeEqual(hash, agent)) return AGENT;
    const name = NAMED_TOKEN.exec(token)?.[1];
    const stored = name && readNamed(home, name);
    if (!stored || !timingSafeEqual(hash, Buffer.from(stored.sha256, "hex"))) return undefined;
    return { name, role: stored.role, principal: stored.principal, ...(stored.scope && { scope: stored.scope }) };
  };
}

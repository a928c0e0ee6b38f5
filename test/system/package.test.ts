import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { startChild } from "../support/child.ts";
import { CHECKOUT, scratchFolder, writeFile } from "../support/project.ts";

const INSTALL_MS = 600_000;

const CONSUMER = `
import { createRuntime, type Execution, type LocalTools } from "pawl";

const maths: LocalTools = { double: { readOnly: true, run: ({ n }: { n: number }) => n * 2 } };
const runtime = await createRuntime({ tools: { maths } });
const execution: Execution = await runtime.run("return maths.double({ n: 21 })");
await runtime.close();
console.log(execution.result);

// @ts-expect-error Were the types missing, this would be let through.
export const wrong: number = execution.status;
`;

async function succeed(cwd: string, command: string, ...args: string[]): Promise<string> {
  // npm hands its scripts the checkout as their prefix, which a nested npm would then install into.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name));
  const env = { ...Object.fromEntries(inherited), PAWL_HOME: join(cwd, ".pawl") };
  const { status, stdout, stderr } = await startChild(command, args, { cwd, env }).ended;
  expect(status, `${command} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** Packing rebuilds dist/, which other tests are running from, so it is done in a copy. */
function copyOfCheckout(): string {
  const copy = scratchFolder();
  const listing = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
  });
  for (const file of listing.toString().split("\0")) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(copy, file));
  }
  return copy;
}

async function installAndUse(spec: string): Promise<void> {
  const app = scratchFolder();
  writeFile(join(app, "package.json"), '{ "private": true, "type": "module" }');
  await succeed(app, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", spec);

  writeFile(join(app, "pawl.json"), '{ "limits": { "cpuMs": 10000 } }');
  const program = "const answer: number = 6 * 7; return answer";
  expect(await succeed(app, join(app, "node_modules/.bin/pawl"), "run", "-e", program)).toBe("42\n");

  writeFile(join(app, "consumer.ts"), CONSUMER);
  const types = ["--typeRoots", join(CHECKOUT, "node_modules/@types"), "--types", "node"];
  const options = ["--strict", "--module", "nodenext", "--target", "es2023", ...types];
  await succeed(app, join(CHECKOUT, "node_modules/.bin/tsc"), ...options, "consumer.ts");
  expect(await succeed(app, process.execPath, "consumer.js")).toBe("42\n");
}

test("installed from a tarball, the command runs and the library has types", { timeout: INSTALL_MS }, async () => {
  const copy = copyOfCheckout();
  symlinkSync(join(CHECKOUT, "node_modules"), join(copy, "node_modules"));
  const packed = scratchFolder();
  await succeed(copy, "npm", "pack", "--pack-destination", packed);
  await installAndUse(join(packed, String(readdirSync(packed)[0])));
});

test("installed from a git URL, the command runs and the library has types", { timeout: INSTALL_MS }, async () => {
  const copy = copyOfCheckout();
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await succeed(copy, "git", "init", "--quiet");
  await succeed(copy, "git", "add", ".");
  await succeed(copy, "git", ...author, "commit", "--quiet", "--message", "Copy the checkout");
  await installAndUse(`git+${pathToFileURL(copy)}`);
});

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { javaScriptSuite } from "../../src/workspace/kernels/javascript.suite.ts";
import { pythonSuite } from "../../src/workspace/kernels/python.suite.ts";
import { client, startListener } from "../support/exec-server.ts";
import { codexVariables, installCodex } from "./codex/program.mjs";

const home = mkdtempSync(join(tmpdir(), "pawl-codex-"));
let server: Awaited<ReturnType<typeof startListener>>;

beforeAll(async () => {
  server = await startListener(installCodex(), ["exec-server", "--listen", "ws://127.0.0.1:0"], codexVariables(home));
});
afterAll(async () => {
  await server.stop();
  rmSync(home, { recursive: true });
});

describe("through Codex's exec-server, which has none of our extensions", () => {
  const place = () => client({ url: server.url });
  describe("Python", () => pythonSuite(place));
  describe("Node", () => javaScriptSuite(place, process.execPath));
});

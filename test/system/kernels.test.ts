import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { installPeers } from "../../bench/peers.mjs";
import { confined } from "../../src/environment/confined.ts";
import { javaScriptSuite } from "../../src/workspace/kernels/javascript.suite.ts";
import { JavaScriptKernel } from "../../src/workspace/kernels/javascript.ts";
import { pythonSuite } from "../../src/workspace/kernels/python.suite.ts";
import { PythonKernel } from "../../src/workspace/kernels/python.ts";
import { local, openKernel, type Place } from "../../src/workspace/kernels/subject.suite.ts";

const HERE = join(import.meta.dirname, "kernels");
const BUN = join(HERE, "node_modules/.bin/bun");
/** A Python that has matplotlib. Debian's package is for this one. */
const PLOTTING = process.env.PAWL_TEST_PYTHON ?? "/usr/bin/python3";

beforeAll(() => installPeers(HERE));

describe("Bun", () => {
  javaScriptSuite(local, BUN);

  test("is chosen where the project has it, and imports TypeScript files", async () => {
    const { cwd, value } = openKernel(JavaScriptKernel, local, { files: { "n.ts": "export const n: number = 1;" } });
    mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
    symlinkSync(BUN, join(cwd, "node_modules/.bin/bun"));
    expect(await value('import { n } from "./n.ts"; [typeof Bun, n]')).toBe("[ 'object', 1 ]");
  });
});

describe("confined", () => {
  const place: Place = (root) => confined(local(root), { writable: [root], readOnly: [HERE], network: false });
  describe("Python", () => pythonSuite(place));
  describe("Node", () => javaScriptSuite(place, process.execPath));
});

test("each matplotlib figure comes back once, whether it is shown, returned or left open", async () => {
  const { kernel } = openKernel(PythonKernel, local, { interpreter: PLOTTING });
  const shown = await kernel.eval(
    "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show()\nplt.bar([1], [2]); plt.show()",
  );
  expect(shown).toMatchObject({ error: null, images: [{ mimeType: "image/png" }, { mimeType: "image/png" }] });
  expect(shown.stderr).not.toContain("Warning");
  expect(shown.images[0]?.data).toMatch(/^iVBORw0KGgo.{2000}/);
  expect(shown.images[0]?.data).not.toBe(shown.images[1]?.data);
  expect((await kernel.eval("figure, axes = plt.subplots(); figure")).images).toHaveLength(1);
  expect((await kernel.eval("plt.plot([3, 1])")).images).toHaveLength(1);
  expect((await kernel.eval("1")).images).toEqual([]);
});

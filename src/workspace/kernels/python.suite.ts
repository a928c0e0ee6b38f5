import { expect, test } from "vitest";
import { PythonKernel } from "./python.ts";
import { openKernel, type Place, PNG } from "./subject.suite.ts";

export function pythonSuite(place: Place, interpreter?: string): void {
  const open = (files?: Record<string, string>) => openKernel(PythonKernel, place, { files, interpreter });

  test("keeps its state, and gives the last expression's value and exactly what was printed", async () => {
    const { kernel, value } = open();
    const first = await kernel.eval("import sys\nx = 'é'\nprint('x', end=''); print('e', file=sys.stderr)");
    expect(first).toMatchObject({ result: null, stdout: "x", stderr: "e\n", error: null, fresh: true });
    expect(await value("\uFEFFy = 2\r\nx * y # twice\r\n")).toBe("'éé'");
    expect(await value("")).toBeNull();
    const fake = `\x1e${"0".repeat(32)}.{}\n\x1e`;
    expect((await kernel.eval(`print(${JSON.stringify(fake)}, end='')`)).stdout).toBe(fake);
  });

  test("input() meets the end of its input, as does a child, and exit() leaves the kernel alive", async () => {
    const { value } = open();
    expect(await value("x = 1; input()")).toMatchObject({ name: "EOFError" });
    expect(await value("import os; os.system('cat; ! true 2>/dev/null <&3')")).toBe("0");
    expect(await value("import sys; sys.stdout.close(); exit(3)")).toMatchObject({ name: "SystemExit", message: "3" });
    expect(await value("print(x); input()")).toMatchObject({ name: "EOFError" });
  });

  test("an output descriptor that a cell closed is back for the next", async () => {
    const { kernel, value } = open();
    await value("import os, sys\nwith os.fdopen(1, 'w'), os.fdopen(2, 'w'): pass");
    const next = await kernel.eval("file = open('data', 'w'); print(1); print(2, file=sys.stderr)");
    expect(next).toMatchObject({ stdout: "1\n", stderr: "2\n", error: null });
  });

  test("an error has a traceback of the cells' own lines, and a syntax error runs nothing", async () => {
    const { kernel, value } = open();
    await value("x = 1\ndef f():\n    return 1 / 0");
    const { error } = await kernel.eval("f()");
    expect(error).toMatchObject({ name: "ZeroDivisionError", message: "division by zero" });
    expect(error?.traceback.match(/File .*/g)).toEqual([
      'File "<cell 2>", line 1, in <module>',
      'File "<cell 1>", line 3, in f',
    ]);
    expect(error?.traceback).toContain("return 1 / 0");
    expect(await value('x = 2\nprint("open')).toMatchObject({ name: "SyntaxError" });
    expect(await value("x")).toBe("1");
  });

  test("an endless loop times out and the state is kept", async () => {
    const { kernel, value } = open();
    await value("x = 41");
    const looped = await kernel.eval("while True: pass", { timeoutMs: 1000 });
    expect(looped).toMatchObject({ timedOut: true, error: { name: "KeyboardInterrupt" } });
    expect(await value("x + 1")).toBe("42");
  });

  test("top-level await shares one loop, an interrupt cancels it, and asyncio.run still works", async () => {
    const { value, interrupted } = open();
    await value("import asyncio\ntask = asyncio.ensure_future(asyncio.sleep(0, 7))\nawait asyncio.sleep(0)");
    expect(await value("await task")).toBe("7");
    const stopped = await interrupted("try:\n  print(1); await asyncio.sleep(99)\nfinally:\n  cleaned = True");
    expect(stopped).toMatchObject({ timedOut: false, error: { name: "KeyboardInterrupt" } });
    expect(stopped.error?.traceback).toMatch(/^Traceback.*\n {2}File "<cell 3>", line 2/);
    expect(await value("cleaned, asyncio.run(asyncio.sleep(0, 8))")).toBe("(True, 8)");
  });

  test("what C code and children write to descriptor 1 is captured, and redirecting it harms nothing", async () => {
    const { kernel, value } = open();
    const code =
      "import ctypes, os\nctypes.CDLL(None).printf(b'c ')\nos.system('printf child')\nos.write(1, b'\\xff\\xe2\\x82'); os.write(1, b'\\xac')";
    expect((await kernel.eval(code)).stdout).toBe("c child\uFFFD€");
    expect(await value("os.dup2(os.open(os.devnull, os.O_WRONLY), 1); 5")).toBe("5");
  });

  test("a flood keeps its head, its tail and an exact count, and a huge value is cut", async () => {
    const { kernel, value } = open();
    const flood = await kernel.eval("for _ in range(20): print('x' * 999_999)\nprint('END')");
    expect(flood.stdout).toMatch(new RegExp(`^x+\\n\\[${20_000_004 - 32_768} bytes left out\\]\\nx+\\nEND\\n$`));
    expect([flood.truncated, flood.whole?.stdout?.length]).toEqual([true, 4 * 2 ** 20]);
    expect(await value("'é' * 100_000")).toContain("[67234 characters left out]");
  });

  test("a thread that prints all the time does not harm replies", async () => {
    const { value } = open();
    await value(
      "import os, threading\ndef chatter():\n  while True: os.write(1, b'noise')\nthreading.Thread(target=chatter, daemon=True).start()",
    );
    expect(await value("'y' * 30_000")).toBe(`'${"y".repeat(30_000)}'`);
  });

  test("the project's modules import, even one named like the kernel's own, and forks do not answer", async () => {
    const { value } = open({ "shop.py": "price = 3", "select.py": "raise Exception('mine')" });
    expect(await value("import os, shop\nos.fork()\nshop.price")).toBe("3");
    expect(await value("import pickle\nclass A: pass\ntype(pickle.loads(pickle.dumps(A()))).__name__")).toBe("'A'");
  });

  test("images come back as blocks, up to a limit", async () => {
    const { kernel } = open();
    const code = `import base64\nclass P:\n  def _repr_png_(self): return base64.b64decode('${PNG}')\ndisplay(*[P()] * 17)\nP()`;
    const { images, omittedImages } = await kernel.eval(code);
    expect(images).toEqual(Array(16).fill({ type: "image", data: PNG, mimeType: "image/png" }));
    expect(omittedImages).toBe(2);
  });

  test("a kernel that dies, or ignores interrupts, says that its state is gone, and the next cell works", async () => {
    const { kernel, value, interrupted } = open();
    const died = await kernel.eval("import os; x = 1; os.system('sleep 99 &'); print('bye'); os._exit(7)");
    expect(died).toMatchObject({
      stdout: "bye\n",
      stateLost: true,
      error: { message: expect.stringContaining("code 7") },
    });
    const deaf = await interrupted("import signal, time; signal.signal(2, signal.SIG_IGN); print(1); time.sleep(99)");
    expect(deaf).toMatchObject({ fresh: true, stateLost: true, error: { message: expect.stringContaining("killed") } });
    expect(await value("x")).toMatchObject({ name: "NameError" });
  });
}

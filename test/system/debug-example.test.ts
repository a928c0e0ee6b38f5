import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { killHostAt } from "../../src/workspace/debug/host.suite.ts";
import { PLACES } from "../../src/workspace/debug/subject.suite.ts";
import { ownServer, TOKEN } from "../support/exec-server.ts";
import { CHECKOUT, createProject } from "../support/project.ts";

describe.each(PLACES)("%s", (where) => {
  test("the example finds a bug under debugpy, and repairs it once the edit is approved", async () => {
    const project = createProject(null);
    cpSync(join(CHECKOUT, "examples/debug"), project.folder, { recursive: true });
    if (where !== "locally") {
      const { policy } = (await import("jsonc-parser")).parse(readFileSync(join(project.folder, "pawl.json"), "utf8"));
      const workspace = { root: project.folder, environment: (await ownServer()).url, token: TOKEN };
      project.write("pawl.json", JSON.stringify({ policy, workspace }));
    }
    const paused = (await project.json("run", "fix.ts")).value;
    expect(paused.error).toBeUndefined();
    expect(paused).toMatchObject({ status: "paused", pending: [{ tool: "fs.edit" }] });
    expect(readFileSync(join(project.folder, "cart.py"), "utf8")).toContain("// 10\n");
    expect((await project.json("approve", paused.id)).value.result).toEqual({
      before: 1,
      stoppedAt: { function: "total", path: "cart.py", line: 5 },
      discount: "1000",
      after: 0,
    });
  });

  test("killing the host leaves nothing of debugpy behind", () =>
    killHostAt(where, { adapter: "debugpy", program: "a.py", stopOnEntry: true }, ({ write }) =>
      write("a.py", "x = 1"),
    ));

  test("killing the host leaves nothing of lldb behind", () =>
    killHostAt(where, { adapter: "lldb", program: "a", breakpoints: [{ path: "a.c", line: 1 }] }, ({ write, folder }) =>
      execFileSync("cc", ["-g", write("a.c", "int main(void) { for (;;); }"), "-o", "a"], { cwd: folder }),
    ));
});

import { expect, test } from "vitest";
import { runCommandsInProcess } from "./support/in-process.ts";
import { createProject } from "./support/project.ts";

runCommandsInProcess();

test.each([
  [["run"], "No program was given"],
  [["run", "/dev/null"], "the input is empty"],
  [["run", "missing.ts"], "missing.ts: it does not exist"],
  [["run", "a.ts", "-e", "1"], "Both a file and -e"],
  [["run", "-e", "1", "--input", "{secret"], "--input is not valid JSON"],
  [["run", "--yess"], "unknown option '--yess'"],
  [["rnu"], "Did you mean run?"],
  [["approve"], "missing required argument 'id'"],
  [["approve", "abc", "first"], '"first" is not the number of a call'],
  [["resolve", "abc", "1"], "exactly one of"],
  [["list", "--status", "done"], "Allowed choices"],
  [["show", "abc"], "abc"],
])("pawl %j is wrong usage", async (args, message) => {
  const project = createProject(null);
  const [text, json] = await Promise.all([project.pawl(...args), project.json(...args)]);
  expect(text).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(json).toMatchObject({
    status: 2,
    stderr: "",
    value: { error: { message: expect.stringContaining(message) } },
  });
  expect(text.stderr).not.toContain("secret");
});

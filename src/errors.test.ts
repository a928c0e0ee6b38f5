import { expect, test, vi } from "vitest";
import { InputRequired, ToolError } from "./catalog/connector.ts";
import { PawlError } from "./errors.ts";

test("errors from another copy of Pawl are recognized, each as its own class and those above it", async () => {
  vi.resetModules();
  const other = await import("./catalog/connector.ts");
  expect(other.ToolError).not.toBe(ToolError);
  class Narrower extends ToolError {}
  const classesOf = (value: unknown) =>
    [PawlError, ToolError, InputRequired, Narrower].filter((type) => value instanceof type);

  expect(classesOf(new other.ToolError("down", "No."))).toEqual([PawlError, ToolError]);
  expect(classesOf(new other.InputRequired({ message: "Which?" }))).toEqual([PawlError, InputRequired]);
  expect(classesOf(new Narrower("down", "No."))).toEqual([PawlError, ToolError, Narrower]);
  for (const value of [new Error("No."), { name: "ToolError" }, "No.", null]) expect(classesOf(value)).toEqual([]);
});

import { expect, test } from "vitest";
import { createProject } from "./support/project.ts";

test.each([
  [{}, ["worker"], "need a store in PostgreSQL"],
  [{}, ["serve", "--no-worker", "--port", "0"], "need a store in PostgreSQL"],
  [{ queue: {} }, ["run", "-e", "1"], "need a store in PostgreSQL"],
  [{}, ["run", "-e", "1", "--queue", "gpu"], "drives its executions itself"],
  [{}, ["worker", "--queue", "a:b"], "not the name of a queue"],
  [{}, ["worker", "--concurrency", "0"], "from 1 to 10000"],
  [{ queue: { name: "" } }, ["worker"], "not the name of a queue"],
  [{ queue: { url: "redis://:se/cret@127.0.0.1" } }, ["worker"], "not a Redis or PostgreSQL URL"],
])("with the config %j, pawl %j is refused", async (config, args, cause) => {
  const { status, stderr } = await createProject(config).pawl(...args);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("cret");
  expect(status).toBe(2);
});

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Queues } from "../../src/cluster/queues.ts";
import { type Postgres, startPostgres } from "../support/postgres.ts";

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres({ max_connections: 12 });
});
afterAll(() => postgres?.stop());

async function open() {
  const url = await postgres.freshDatabase();
  const queues = new Queues(url);
  onTestFinished(() => queues.close());
  return { url, queues, add: (queue: string, id = queue) => queues.add(queue, [{ id, queue, length: 1 }]) };
}

test("callers who name many queues do not use up the database's connections", async () => {
  const { queues, add } = await open();
  const names = Array.from({ length: 70 }, (_, n) => `q${n}`);
  await Promise.all(names.map((name) => add(name)));
  for (const name of names) expect((await queues.counts(name)).waiting).toBe(1);
});

test("a queue whose first connection failed works once the database is back", async () => {
  const { queues, add } = await open();
  await queues.ready();
  await postgres.halt();
  await expect(add("main", "lost").finally(() => postgres.start())).rejects.toMatchObject({
    code: "queue_unavailable",
  });
  await add("main");
  expect((await queues.counts("main")).waiting).toBe(1);
});

test("a queue that was wiped is set up again after one failure", async () => {
  const { url, queues, add } = await open();
  await add("main", "lost");
  await postgres.sql("DROP SCHEMA pawl_queue CASCADE", url);
  await expect(add("other")).rejects.toMatchObject({ code: "queue_unavailable" });
  await Promise.all([add("main"), add("other")]);
  expect((await queues.counts("main")).waiting).toBe(1);
});

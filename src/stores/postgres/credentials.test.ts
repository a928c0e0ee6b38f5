import { afterEach, expect, test, vi } from "vitest";
import { queueFailure } from "../../cluster/backend.ts";
import { Queues } from "../../cluster/queues.ts";
import { variablesFor } from "../../environment/local/variables.ts";
import { addressOf } from "./address.ts";
import { createDatabase } from "./database.ts";

afterEach(() => vi.unstubAllEnvs());

/** Sets these variables, uses a URL without connecting to it, and names those that a child would still get. */
async function inherited(variables: Record<string, string>, use: () => Promise<{ close(): Promise<void> }>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  await (await use()).close();
  return Object.keys(variables).filter((name) => name in variablesFor({}));
}

test("a child inherits no variable that holds the store's password, alone or in a URL", async () => {
  const url = "postgres://pawl:first%40secret@127.0.0.1/pawl";
  const variables = {
    PAWL_STORE: url,
    DB_PASSWORD: "first@secret",
    SAME_LOGIN: "postgresql://127.0.0.1/other?user=pawl&password=first%40secret",
    OTHER_LOGIN: "postgres://app:unrelated@127.0.0.1/app",
    PGPASSWORD: "for another database",
  };
  expect(await inherited(variables, () => createDatabase(addressOf(url)))).toEqual(["OTHER_LOGIN", "PGPASSWORD"]);
});

test("PGPASSWORD is withheld when it is the store's", async () => {
  const url = "postgres://pawl@127.0.0.1/pawl";
  const variables = { PAWL_STORE: url, PGPASSWORD: "second secret" };
  expect(await inherited(variables, () => createDatabase(addressOf(url)))).toEqual(["PAWL_STORE"]);
});

test("the queue's password is withheld too", async () => {
  const url = "redis://:third+secret%21@127.0.0.1";
  expect(await inherited({ QUEUE: url, REDIS_PASSWORD: "third+secret!" }, async () => new Queues(url))).toEqual([]);
});

test.each([
  ["postgres://pawl:AB@CD@127.0.0.1/pawl", "AB@CD"],
  ["redis://:AB+CD%21@127.0.0.1", "AB+CD!"],
])("a failure of the queue at %s shows no part of its password", (url, password) => {
  expect(queueFailure(url, new Error(`refused ${password}`)).message).toMatch(/127\.0\.0\.1.*: refused \*\*\*\.$/);
});

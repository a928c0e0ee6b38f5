import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe } from "vitest";
import { describeArtifactStore } from "../../src/stores/artifacts/artifact-store.suite.ts";
import { openPostgresStore, type PostgresStore } from "../../src/stores/postgres/store.ts";
import { describeStore } from "../../src/stores/store.suite.ts";
import { type Postgres, startPostgres } from "../support/postgres.ts";

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function openEmpty() {
  await postgres.sql("DROP SCHEMA IF EXISTS pawl CASCADE");
  return openPostgresStore(postgres.url);
}

describeStore("the PostgreSQL store", async () => ({ store: await openEmpty(), pass: (ms) => delay(ms + 1) }));

describe("in the same database", () => {
  let store: PostgresStore;
  beforeEach(async () => {
    store = await openEmpty();
    return () => store.close();
  });
  describeArtifactStore("the artifact store", () => store.artifacts);
});

import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { ExecutionDetail } from "../../../src/api/execution.ts";
import { type Postgres, startPostgres } from "../../support/postgres.ts";
import { CHECKOUT, scratchFolder } from "../../support/project.ts";
import { createFleet, type Member, request, until } from "./fleet.ts";

/** One PostgreSQL for the test file, and a database in it for each fleet. */
export function clusters() {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.stop());
  return async (config: object = {}) => {
    const store = await postgres.freshDatabase();
    const fleet = createFleet(CHECKOUT, scratchFolder(), { store, ...config });
    onTestFinished(() => fleet.stop());
    return { ...fleet, postgres, store };
  };
}

export async function ask(server: Member, path: string, body?: object): Promise<ExecutionDetail> {
  const response = await request(server, path, body);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return (await response.json()) as ExecutionDetail;
}

export function rested(server: Member, id: string): Promise<ExecutionDetail> {
  return until(async () => {
    const execution = await ask(server, `/${id}`);
    return execution.status === "running" ? undefined : execution;
  });
}

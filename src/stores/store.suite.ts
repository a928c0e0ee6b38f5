import { describe, onTestFinished } from "vitest";
import type { NewExecution, Store } from "../journal/store.ts";
import { describeDocuments } from "./documents.suite.ts";
import { describeListing } from "./listing.suite.ts";
import { describeLogs } from "./logs.suite.ts";
import { describeOwnership } from "./ownership.suite.ts";

export interface StoreUnderTest {
  /** Empty. The suite closes it. */
  store: Store;
  /** Resolves once the store's own clock has moved on by at least `ms`. The suite asks for 50 at most. */
  pass(ms: number): Promise<void>;
}

/** An empty store for the present test, and a way to add an execution that spells out only what matters. */
export type Setup = () => Promise<
  StoreUnderTest & { create(id: string, fields?: Partial<NewExecution>): Promise<boolean> }
>;

/** What every `Store` must do. `open` is called inside each test, so it may use `onTestFinished`. */
export function describeStore(name: string, open: () => Promise<StoreUnderTest>): void {
  const setup: Setup = async () => {
    const { store, pass } = await open();
    onTestFinished(() => store.close());
    const create = (id: string, fields: Partial<NewExecution> = {}) =>
      store.create({
        id,
        status: "running",
        description: "",
        principal: undefined,
        createdAt: 1000,
        records: ["start"],
        owner: undefined,
        ...fields,
      });
    return { store, pass, create };
  };
  describe(name, () => {
    describeLogs(setup);
    describeListing(setup);
    describeOwnership(setup);
    describeDocuments(setup);
  });
}

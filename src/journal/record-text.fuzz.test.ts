import fc from "fast-check";
import { expect } from "vitest";
import { awkwardText, fuzz, mutated, outcomeOf, spoiled } from "../../test/support/fuzz.ts";
import { recordFromText, recordToText } from "./record-text.ts";
import type { JournalRecord } from "./records.ts";

const text = awkwardText();
const records = fc
  .tuple(fc.nat(), text, text)
  .chain(([at, name, value]) =>
    fc.constantFrom<JournalRecord>(
      { type: "call", at, seq: 1, turn: 0, connector: name, name, value },
      { type: "warning", at, text: name },
      { type: "paused", at, turns: 1, spentMs: 2, pending: [] },
    ),
  );

fuzz("a record comes back from its text", 100, records, (record) => {
  expect(recordFromText(recordToText(record))).toEqual(record);
});

const damaged = fc.oneof(
  mutated(records.map(recordToText)),
  spoiled(records).map((json) => JSON.stringify(json)),
);

fuzz("damaged text is reported as such, or is a record with its fields", 400, damaged, async (stored) => {
  const { value: record, error } = await outcomeOf(() => recordFromText(stored));
  if (!record) return expect(error).toMatchObject({ code: "store_damaged" });
  expect(record).toMatchObject({ type: expect.any(String), at: expect.any(Number) });
  if (record.type === "paused") expect(record.pending).not.toBeNull();
});

import { expect, test } from "vitest";
import { proposeReadOnly } from "./hints.ts";

test("only a tool that claims nothing, and in which nothing speaks of writing, is proposed", () => {
  const reads = [
    { name: "listIssues" },
    { name: "slack_get_user" },
    { name: "search", input: { properties: { query: {} } } },
  ];
  const others = [
    ...["get_or_create", "read_query", "list_and_purge", "getaway", "set_list", "get_secret", "get_*"].map((name) => ({
      name,
    })),
    { name: "read_mail", description: "Returns a message and marks it as seen." },
    { name: "get_page", input: { properties: { url: {} } } },
    { name: "get_ticket", readOnly: false },
  ];
  expect(proposeReadOnly("slack", [...reads, ...others])).toEqual(reads.map(({ name }) => name));
});

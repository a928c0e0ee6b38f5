import { expect, test } from "vitest";
import { parseExports } from "./variables.ts";

test("exports are read in the quoting of old bash, new bash and POSIX mode", () => {
  const listing = [
    'declare -x OLD="a\ndeclare -x FAKE=\\"1\\"\n\\$ \\n"',
    "declare -rx NEW=$'a\\n\\303\\251\\E\\''",
    'export POSIX=""',
    "declare -x NO_VALUE",
    'declare -ax LIST=([0]="a")',
    'declare -x PWD="/"',
  ];
  expect(Object.fromEntries(parseExports(`${listing.join("\n")}\n`))).toEqual({
    OLD: 'a\ndeclare -x FAKE="1"\n$ \\n',
    NEW: "a\né\x1b'",
    POSIX: "",
  });
});

import { expect, test } from "vitest";
import { parseDays, parseTime } from "./times.ts";

test("a duration is counted in days", () => {
  expect(["0", "12h", "1.5d", "2w", "720m", "86400s"].map((text) => parseDays(text, "--x"))).toEqual([
    0, 0.5, 1.5, 14, 0.5, 1,
  ]);
});

test.each(["", "30", "-1d", "1M", "1mo", "d", "1e3d"])("%j is refused as a duration", (text) => {
  expect(() => parseDays(text, "--older-than")).toThrow("--older-than cannot be");
});

test.each([
  ["2030-01-31", "2030-01-31T00:00:00.000Z"],
  ["2030-01-31 09:30", "2030-01-31T09:30:00.000Z"],
  ["2030-01-31T09:30:00.250+02:00", "2030-01-31T07:30:00.250Z"],
  ["9999999w", "1970-01-01T00:00:00.000Z"],
])("%s is the time %s", (text, time) => {
  expect(parseTime(text, "--since").toISOString()).toBe(time);
});

test.each(["2030-02-30", "2030-13-01", "01/02/2030", "yesterday", "2030-01-31T25:00"])(
  "%s is refused as a time",
  (text) => {
    expect(() => parseTime(text, "--since")).toThrow("--since cannot be");
  },
);

import { expect, test } from "vitest";
import { nearest } from "./nearest.ts";

const NAMES = [
  "read_file",
  "read_files",
  "write_file",
  "list_directory",
  "getHTTPStatus",
  "create_issue",
  "查询订单",
  "id",
];

test.each([
  ["raed_file", "read_file"],
  ["readFile", "read_file"],
  ["READ-FILES", "read_files"],
  ["file_write", "write_file"],
  ["isue_create", "create_issue"],
  ["list_diretcoy", "list_directory"],
  ["get_http_status", "getHTTPStatus"],
  ["create_new_issue", "create_issue"],
  ["查询订但", "查询订单"],
  ["ID", "id"],
  ["transfer", undefined],
  ["is", undefined],
  ["", undefined],
])("%j suggests %j", (name, expected) => {
  expect(nearest(name, NAMES)).toBe(expected);
});

test("a tie does not depend on the order of the candidates", () => {
  expect([nearest("cat", ["car", "cab"]), nearest("cat", ["cab", "car"])]).toEqual(["cab", "cab"]);
});

test("one of 10,000 candidates is found, and a huge name gets no hint", () => {
  const many = Array.from({ length: 10_000 }, (_, index) => `list_records_${index}`);
  expect(nearest("lsit_records_4321", many)).toBe("list_records_4321");
  expect(nearest("list_records_".repeat(1e5), many)).toBeUndefined();
});

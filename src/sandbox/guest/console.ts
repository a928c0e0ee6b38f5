import { renderLog } from "../../values/render.ts";
import type { LogLevel } from "../executor.ts";
import { host, limits } from "./host.ts";

const counts = new Map<string, number>();
const clocks = new Map<string, number>();
let indent = "";

function write(level: LogLevel, args: unknown[]): void {
  // Room for more than the limit, so that passing it is an error and never a silent cut.
  const text = renderLog(args, limits.maxLogBytes + 1024);
  host.log(level, indent ? indent + text.replaceAll("\n", `\n${indent}`) : text);
}

function at(level: LogLevel): (...args: unknown[]) => void {
  return (...args) => write(level, args);
}

function group(...args: unknown[]): void {
  if (args.length > 0) write("log", args);
  indent += "  ";
}

function timeLog(label: unknown = "default", ...args: unknown[]): void {
  const start = clocks.get(String(label));
  if (start === undefined) {
    write("warn", [`No such label '${label}'`]);
    return;
  }
  const ms = Date.now() - start;
  write("log", [`${label}: ${ms < 1000 ? `${ms}ms` : `${(ms / 1000).toFixed(3)}s`}`, ...args]);
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function table(data: unknown, wanted?: string[]): void {
  if (!isObject(data)) {
    write("log", [data]);
    return;
  }
  const cell = (value: unknown): string =>
    typeof value === "string" ? `'${value.replaceAll("\n", "\\n")}'` : renderLog([value], 200).replace(/\n\s*/g, " ");
  const entries: [unknown, unknown][] =
    data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data);
  const columns = wanted ?? [...new Set(entries.flatMap(([, row]) => (isObject(row) ? Object.keys(row) : [])))];
  const hasValues = entries.some(([, row]) => !isObject(row));
  const head = ["(index)", ...columns, ...(hasValues ? ["Values"] : [])];
  const rows = entries.map(([index, row]) => [
    String(index),
    ...columns.map((column) => (isObject(row) && Object.hasOwn(row, column) ? cell(row[column]) : "")),
    ...(hasValues ? [isObject(row) ? "" : cell(row)] : []),
  ]);
  const widths = head.map((title, i) => rows.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), title.length));
  const rule = (left: string, middle: string, right: string): string =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const line = (row: string[]): string => `│ ${row.map((text, i) => text.padEnd(widths[i] ?? 0)).join(" │ ")} │`;
  write("log", [
    [rule("┌", "┬", "┐"), line(head), rule("├", "┼", "┤"), ...rows.map(line), rule("└", "┴", "┘")].join("\n"),
  ]);
}

export const guestConsole = {
  debug: at("debug"),
  log: at("log"),
  info: at("info"),
  warn: at("warn"),
  error: at("error"),
  dirxml: at("log"),
  dir: (value: unknown): void => write("log", [value]),
  trace: (...args: unknown[]): void => write("error", [args.length > 0 ? `Trace: ${renderLog(args)}` : "Trace"]),
  table,
  group,
  groupCollapsed: group,
  groupEnd(): void {
    indent = indent.slice(2);
  },
  assert(condition: unknown, ...args: unknown[]): void {
    if (!condition) write("warn", [args.length > 0 ? `Assertion failed: ${renderLog(args)}` : "Assertion failed"]);
  },
  count(label: unknown = "default"): void {
    const count = (counts.get(String(label)) ?? 0) + 1;
    counts.set(String(label), count);
    write("log", [`${label}: ${count}`]);
  },
  countReset: (label: unknown = "default"): void => void counts.delete(String(label)),
  time: (label: unknown = "default"): void => void clocks.set(String(label), Date.now()),
  timeLog,
  timeEnd(label: unknown = "default"): void {
    timeLog(label);
    clocks.delete(String(label));
  },
  clear(): void {},
};

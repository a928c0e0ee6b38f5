import { arch, availableParallelism, cpus, loadavg, release, totalmem, type } from "node:os";

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {number} ms Pawl's time.
 * @property {string} against What it is compared with.
 * @property {number} againstMs
 * @property {number} [target] The most that `ms / againstMs` may be.
 * @property {number} [goal] What it should come down to.
 */

export function describeMachine() {
  return [
    `${cpus()[0]?.model.trim() ?? "Unknown processor"} (${arch()})`,
    `${availableParallelism()} cores`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `${type()} ${release()}`,
    `Node ${process.versions.node}`,
    `load ${loadavg()[0].toFixed(1)}`,
  ].join(", ");
}

/** @param {number} ms */
const formatTime = (ms) => `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;

/** @param {Row} row */
function cellsOf({ name, ms, against, againstMs, target, goal }) {
  const ratio = ms / againstMs;
  const judge = (most) => (most === undefined ? "" : `${most}, ${ratio <= most ? "met" : "missed"}`);
  return [name, formatTime(ms), against, formatTime(againstMs), ratio.toFixed(2), judge(target), judge(goal)];
}

/**
 * A Markdown table that also lines up in a terminal.
 * @param {string} title
 * @param {Row[]} rows
 */
export function formatTable(title, rows) {
  const header = [title, "Pawl", "against", "its time", "ratio", "target", "goal"];
  const isNumber = [false, true, false, true, true, false, false];
  const body = rows.map(cellsOf);
  const widths = header.map((_, at) => Math.max(...[header, ...body].map((cells) => cells[at].length)));
  const rule = widths.map((width, at) => (isNumber[at] ? ":" : "").padStart(width, "-"));
  return [header, rule, ...body]
    .map((cells) => cells.map((cell, at) => (isNumber[at] ? cell.padStart(widths[at]) : cell.padEnd(widths[at]))))
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

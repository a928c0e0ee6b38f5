import { harmlessLine } from "../values/harmless.ts";

const CELL_SHOWN = 80;

/** Aligned columns of harmless text. A long cell is cut. */
export function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  const cut = (cell: string): string => harmlessLine(cell.length > CELL_SHOWN ? `${cell.slice(0, CELL_SHOWN)}…` : cell);
  // The first column is what other commands take, so it stays whole.
  const cells = [heading, ...rows].map((row) => row.map((cell, column) => (column ? cut(cell) : harmlessLine(cell))));
  const widths = heading.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const lineOf = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => lineOf(row).trimEnd()).join("\n");
}

export function toSeconds(time: string): string {
  return time.replace(/\.\d+Z$/, "Z");
}

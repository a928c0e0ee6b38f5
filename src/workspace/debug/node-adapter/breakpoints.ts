import { realpathSync } from "node:fs";
import type { Debugger } from "node:inspector";
import type { DebugProtocol } from "@vscode/debugprotocol";
import type { Inspector } from "./inspector.ts";

/** Node's two loaders escape different characters in a file's URL, so each may come either way. */
function urlPattern(path: string): string {
  const characters = [...path.replace(/^\//, "")].map((character) => {
    if (/\w/.test(character)) return character;
    if (character === "/" || (character === "\\" && process.platform === "win32")) return "[\\\\/]";
    const escaped = [...Buffer.from(character)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`);
    return `(?:${character.replace(/[$()*+.?[\\\]^{|}]/, "\\$&")}|${escaped.join("")})`;
  });
  return `^(?:file://)?/?${characters.join("")}(?:[?#].*)?$`;
}

/** Breakpoints by file. They may be set before the file is loaded. */
export class Breakpoints {
  readonly #inspector: Inspector;
  readonly #byFile = new Map<string, Map<string, number>>();
  #count = 0;

  constructor(inspector: Inspector, onResolved: (breakpoint: DebugProtocol.Breakpoint) => void) {
    this.#inspector = inspector;
    inspector.on(
      "Debugger.breakpointResolved",
      ({ breakpointId, location }: Debugger.BreakpointResolvedEventDataType) => {
        for (const ids of this.#byFile.values()) {
          const id = ids.get(breakpointId);
          if (id) onResolved({ id, verified: true, line: location.lineNumber + 1 });
        }
      },
    );
  }

  async replace(path: string, wanted: DebugProtocol.SourceBreakpoint[]): Promise<DebugProtocol.Breakpoint[]> {
    const urlRegex = urlPattern(realpathSync(path));
    for (const breakpointId of this.#byFile.get(urlRegex)?.keys() ?? []) {
      await this.#inspector.send("Debugger.removeBreakpoint", { breakpointId });
    }
    const ids = new Map<string, number>();
    this.#byFile.set(urlRegex, ids);
    const byLine = new Map<number, DebugProtocol.Breakpoint>();
    for (const line of new Set(wanted.map((each) => each.line))) {
      // V8 takes one breakpoint for a line.
      const conditions = wanted.filter((each) => each.line === line).map((each) => each.condition);
      const condition = conditions.every(Boolean) ? conditions.map((each) => `(${each}\n)`).join("||") : undefined;
      const { breakpointId, locations } = await this.#inspector.send<Debugger.SetBreakpointByUrlReturnType>(
        "Debugger.setBreakpointByUrl",
        { urlRegex, lineNumber: line - 1, condition },
      );
      const id = ++this.#count;
      ids.set(breakpointId, id);
      const [at] = locations;
      const pending = { id, verified: false, line, message: "No code at this line has been loaded yet." };
      byLine.set(line, at ? { id, verified: true, line: at.lineNumber + 1 } : pending);
    }
    return wanted.flatMap(({ line }) => byLine.get(line) ?? []);
  }
}

import { posix } from "node:path";
import { findInterpreter, kernelSource } from "./interpreter.ts";
import { Kernel, type PreparedCell } from "./kernel.ts";

/** JavaScript and TypeScript: on the interpreter named, else on Bun where it is installed, else on Node. */
export class JavaScriptKernel extends Kernel {
  async locate(): Promise<string> {
    const { node = "node" } = (await this.options.environment.info()).programs;
    const usual = new Set([`${this.options.cwd}/node_modules/.bin/bun`, "bun", node, "node"]);
    return findInterpreter(this.options, [...usual], "Install Node or Bun, or name one in workspace.js.");
  }

  /**
   * Left to itself, Bun downloads a package that is missing and reads `.env` files. Node's check would abort it when a
   * callback is interrupted.
   */
  protected async argumentsFor(interpreter: string): Promise<string[]> {
    const isBun = posix.basename(interpreter).startsWith("bun");
    const flags = isBun ? ["--no-install", "--env-file=/dev/null"] : ["--no-force-async-hooks-checks"];
    return [...flags, "-e", await kernelSource("kernel.cjs")];
  }

  protected async prepare(code: string): Promise<PreparedCell> {
    const { prepareCell } = await import("./parse-cell.ts");
    return prepareCell(code);
  }
}

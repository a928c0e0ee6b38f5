import { findInterpreter, kernelSource } from "./interpreter.ts";
import { Kernel, type PreparedCell } from "./kernel.ts";

/** Python 3.9 or later: the one named, else that of `.venv` or `venv` in the folder, else the one on the `PATH`. */
export class PythonKernel extends Kernel {
  locate(): Promise<string> {
    const own = [".venv", "venv"].map((folder) => `${this.options.cwd}/${folder}/bin/python`);
    const hint = "Install Python 3.9 or later, or name it in workspace.python.";
    return findInterpreter(this.options, [...own, "python3", "python"], hint);
  }

  /** `-u` unbuffers C's streams too, so an extension's output comes with its cell. */
  protected async argumentsFor(): Promise<string[]> {
    return ["-u", "-c", await kernelSource("kernel.py")];
  }

  protected async prepare(code: string): Promise<PreparedCell> {
    return { code };
  }
}

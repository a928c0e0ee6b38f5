// The entry point `pawl/workspace`.

export {
  createJavaScriptConnector,
  createPythonConnector,
  type KernelConnectorOptions,
} from "../connectors/workspace/kernels/connector.ts";
export {
  createShellConnector,
  type ShellConnector,
  type ShellConnectorOptions,
} from "../connectors/workspace/shell/connector.ts";
export { JavaScriptKernel } from "./kernels/javascript.ts";
export { type CellResult, type EvalOptions, Kernel, type KernelOptions } from "./kernels/kernel.ts";
export type { CellError, CellImage } from "./kernels/protocol.ts";
export { PythonKernel } from "./kernels/python.ts";
export type { JobInfo, JobOptions, JobReport, WaitOptions } from "./shell/job.ts";
export { type CommandOptions, type CommandResult, FolderLost, type SessionState } from "./shell/session.ts";
export { Shell, type ShellJob, type ShellOptions } from "./shell/shell.ts";

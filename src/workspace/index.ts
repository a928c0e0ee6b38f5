// The entry point `pawl/workspace`.

export { createDebugConnector } from "../connectors/workspace/debug/connector.ts";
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
export type { AdapterSettings } from "./debug/adapters.ts";
export { DapClient, type DapHandlers, type Link, type LinkListener, type OpenLink } from "./debug/client.ts";
export type { Patience } from "./debug/patience.ts";
export {
  type AdapterStatus,
  type AttachOptions,
  Debugger,
  type DebuggerOptions,
  type LaunchOptions,
} from "./debug/debugger.ts";
export type { Variable } from "./debug/inspect.ts";
export { type Command, stdioLink } from "./debug/links.ts";
export type { DebugReport, DebugSession, Evaluation, PlacedBreakpoint } from "./debug/session.ts";
export type { Breakpoint } from "./debug/target.ts";
export { JavaScriptKernel } from "./kernels/javascript.ts";
export type { CellResult, EvalOptions, Kernel, KernelOptions } from "./kernels/kernel.ts";
export type { CellError, CellImage } from "./kernels/protocol.ts";
export { PythonKernel } from "./kernels/python.ts";
export type { JobInfo, JobOptions, JobReport, WaitOptions } from "./shell/job.ts";
export type { CommandOptions, CommandResult, SessionState } from "./shell/session.ts";
export { Shell, type ShellJob, type ShellOptions } from "./shell/shell.ts";

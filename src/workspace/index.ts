// The entry point `pawl/workspace`.
export {
  createShellConnector,
  type ShellConnector,
  type ShellConnectorOptions,
} from "../connectors/workspace/shell/connector.ts";
export type { JobInfo, JobOptions, JobReport, WaitOptions } from "./shell/job.ts";
export { type CommandOptions, type CommandResult, FolderLost, type SessionState } from "./shell/session.ts";
export { Shell, type ShellJob, type ShellOptions } from "./shell/shell.ts";

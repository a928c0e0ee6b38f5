export type {
  CallDetail,
  Effect,
  Execution,
  ExecutionDetail,
  ExecutionEvent,
  ExecutionSummary,
  PendingAction,
} from "./api/execution.ts";
export type {
  ApproveOptions,
  DecisionOptions,
  FollowOptions,
  ListOptions,
  RejectOptions,
  Resolution,
  RunOptions,
  Runtime,
} from "./api/runtime.ts";
export {
  type CallContext,
  type Connector,
  type Credentials,
  type ToolDefinition,
  ToolError,
  type ToolListing,
} from "./catalog/connector.ts";
export type { Hints, PolicyRules, Rule } from "./catalog/rules.ts";
export type { LocalTool, LocalToolContext, LocalTools } from "./connectors/local/connector.ts";
export type { CallInfo, CredentialResolver, Hooks, PolicyResolver, Verdict } from "./engine/parts.ts";
export { PawlError } from "./errors.ts";
export type { Clock } from "./journal/clock.ts";
export type { Failure } from "./journal/failure.ts";
export type { Limits } from "./journal/limits.ts";
export type { Status, Store } from "./journal/store.ts";
export type { Executor } from "./sandbox/executor.ts";
export { normalize } from "./sandbox/normalize.ts";
export { createRuntime, type RuntimeOptions } from "./setup/create-runtime.ts";
export { createMemoryStore } from "./stores/memory.ts";
export { decode, encode } from "./values/codec.ts";

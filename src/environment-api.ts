// The entry point `pawl/environment`.
export type { CapabilityRoot, DiscoveredRoot, TextFile } from "./environment/capabilities.ts";
export { chooseEnvironment, type EnvironmentSetting } from "./environment/choose.ts";
export { type ConfinementSupport, confined, probeConfinement } from "./environment/confined.ts";
export type { Environment, EnvironmentInfo, EnvironmentStatus } from "./environment/environment.ts";
export type { FileStatus, FileSystem, WalkOptions } from "./environment/file-system.ts";
export { createLocalEnvironment, type LocalEnvironmentOptions } from "./environment/local/environment.ts";
export type { ChildProcess, Confinement, OutputStream, SpawnOptions } from "./environment/process.ts";
export { createDeferredEnvironment, type DeferredEnvironment } from "./environment/remote/deferred.ts";
export { createRemoteEnvironment, type RemoteAddress, type RemoteOptions } from "./environment/remote/environment.ts";
export { type BackOff, renewing } from "./environment/remote/renewing.ts";
export { createThrowawayEnvironment, type ThrowawayEnvironment } from "./environment/throwaway.ts";
export { createRemoteExecutor, type RemoteExecutorOptions } from "./sandbox/remote/executor.ts";

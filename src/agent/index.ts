export type { SessionEvent } from "../session/events.ts";
export type { Snapshot } from "../session/snapshot.ts";
export { createAgent } from "./agent.ts";
export type * from "./contract.ts";
export type * from "./model-port.ts";
export { createModels } from "./models/models.ts";
export type { ModelSettings, ProviderSettings, RetrySettings } from "./models/settings.ts";
export { seeThrough } from "./see-through.ts";

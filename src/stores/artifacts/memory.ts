import type { ArtifactStore } from "../../journal/artifact-store.ts";
import type { Clock } from "../../journal/clock.ts";
import { checkKeys } from "./keys.ts";

/** Artifacts that last as long as this process. */
export function createMemoryArtifactStore(clock: Pick<Clock, "now"> = Date): ArtifactStore {
  const executions = new Map<string, { texts: Map<string, string>; updatedAt: number }>();
  return {
    async put(executionId, hash, text) {
      checkKeys(executionId, hash);
      const texts = executions.get(executionId)?.texts ?? new Map<string, string>();
      executions.set(executionId, { texts: texts.set(hash, text), updatedAt: clock.now() });
    },
    async get(executionId, hash) {
      checkKeys(executionId, hash);
      return executions.get(executionId)?.texts.get(hash);
    },
    async remove(executionId) {
      checkKeys(executionId);
      executions.delete(executionId);
    },
    list: async () => Array.from(executions, ([executionId, { updatedAt }]) => ({ executionId, updatedAt })),
  };
}

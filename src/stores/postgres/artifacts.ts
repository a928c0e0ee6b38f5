import type { ArtifactStore } from "../../journal/artifact-store.ts";
import { checkKeys } from "../artifacts/keys.ts";
import type { Query } from "./database.ts";

/** Bytes come as hexadecimal text, and a whole artifact in that form may not fit in a string. */
const SLICE_BYTES = 32 * 1024 * 1024;

const PUT = {
  name: "pawl_artifact_put",
  text: `INSERT INTO pawl.artifacts VALUES ($1, $2, now(), $3)
    ON CONFLICT (execution, hash) DO UPDATE SET stored_at = excluded.stored_at, content = excluded.content`,
};
const GET = {
  name: "pawl_artifact_get",
  text: `SELECT start, substring(content FROM start + 1 FOR ${SLICE_BYTES})
    FROM pawl.artifacts, generate_series(0, length(content), ${SLICE_BYTES}) AS start
    WHERE execution = $1 AND hash = $2`,
};
const REMOVE = { name: "pawl_artifact_remove", text: "DELETE FROM pawl.artifacts WHERE execution = $1" };
const LIST = {
  text: "SELECT execution, floor(extract(epoch FROM max(stored_at)) * 1000) FROM pawl.artifacts GROUP BY execution",
};

export function createArtifacts(query: Query): ArtifactStore {
  return {
    async put(executionId, hash, text) {
      checkKeys(executionId, hash);
      await query(PUT, [executionId, hash, Buffer.from(text)]);
    },
    async get(executionId, hash) {
      checkKeys(executionId, hash);
      const { rows } = await query(GET, [executionId, hash]);
      if (rows.length === 0) return undefined;
      rows.sort(([a], [b]) => Number(a) - Number(b));
      return Buffer.concat(rows.map(([, slice]) => slice as Buffer)).toString();
    },
    async remove(executionId) {
      checkKeys(executionId);
      await query(REMOVE, [executionId]);
    },
    async list() {
      const { rows } = await query(LIST);
      return rows.map(([executionId, updatedAt]) => ({
        executionId: String(executionId),
        updatedAt: Number(updatedAt),
      }));
    },
  };
}

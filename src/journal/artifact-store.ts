/**
 * Large values, kept outside the journal under their execution and the SHA-256 of their text. Ids and hashes are
 * lower-case hexadecimal. A method rejects only with a `PawlError` whose code starts with `store_`.
 */
export interface ArtifactStore {
  /** On disk when it resolves. Storing the same artifact again is harmless, and mends a damaged one. */
  put(executionId: string, hash: string, text: string): Promise<void>;
  /** Whatever is stored. The caller checks it against the hash. */
  get(executionId: string, hash: string): Promise<string | undefined>;
  /** Drops all the artifacts of an execution. */
  remove(executionId: string): Promise<void>;
  /** The executions that have artifacts, and when each last got one. */
  list(): Promise<{ executionId: string; updatedAt: number }[]>;
}

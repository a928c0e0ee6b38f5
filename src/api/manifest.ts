/** `detail` says what the part is. A degraded one works in part or not at all. */
export type PartState =
  { state: "ready"; detail: string } | { state: "degraded"; detail: string; reason: string; remedy: string };

/** What a runtime is made of, and whether each part works now. It holds no secret. */
export interface Manifest {
  version: string;
  store: PartState;
  executor: PartState;
  /** This part and the next two are absent from a runtime that uses no environment. */
  environment?: PartState;
  /** `enforced`: the config asks for it, so that a process runs confined or not at all. */
  confinement?: PartState & { enforced: boolean };
  skills?: PartState;
  connectors: (PartState & { name: string })[];
}

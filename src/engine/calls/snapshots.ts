import { damagedJournal } from "../../journal/record-text.ts";
import type { Store } from "../../journal/store.ts";
import { type Snapshot, ToolIndex } from "./tool-index.ts";

const NAMESPACE = "capabilities";

/** Capability snapshots, each stored once under its hash. */
export class Snapshots {
  readonly #store: Store;
  readonly #saved = new WeakSet<ToolIndex>();

  constructor(store: Store) {
    this.#store = store;
  }

  async save(index: ToolIndex): Promise<void> {
    if (this.#saved.has(index)) return;
    await this.#store.putDocument(NAMESPACE, index.hash, index.toText(), 0);
    this.#saved.add(index);
  }

  async load(hash: string): Promise<ToolIndex> {
    const document = await this.#store.getDocument(NAMESPACE, hash);
    if (!document) throw damagedJournal("a capability snapshot that it pins is missing");
    return new ToolIndex(JSON.parse(document.value) as Snapshot);
  }
}

import type { Root, RootsProvider } from "../../catalog/connector.ts";

/** The folders that the host offers to one connector's servers. */
export class Roots {
  provider: RootsProvider | undefined;

  get offered(): boolean {
    return this.provider !== undefined;
  }

  async list(): Promise<{ roots: Root[] }> {
    return { roots: (await this.provider?.()) ?? [] };
  }
}

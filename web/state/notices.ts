import { Cell } from "./cell.ts";
import { refresh } from "./resource.ts";
import { reported } from "./server.ts";

const SHOWN_MS = 4000;

interface Notice {
  text: string;
  /** A notice of a failure stays until it is dismissed or replaced. */
  error?: unknown;
}

export const notice = new Cell<Notice | undefined>(undefined);

export function announce(text: string): void {
  const shown = { text };
  notice.set(shown);
  setTimeout(() => notice.value === shown && notice.set(undefined), SHOWN_MS);
}

/** Makes a change on the server, and says how it went. */
export async function act(done: string, change: () => Promise<unknown>): Promise<void> {
  try {
    await reported(change);
    announce(done);
  } catch (error) {
    notice.set({ text: "That did not go through", error });
  }
  refresh();
}

import { isDeepStrictEqual } from "node:util";
import { type CallContext, ToolError } from "../../catalog/connector.ts";
import { unlessAborted } from "../../waiting/promises.ts";
import { accepting, type Elicited, questionOf } from "./elicitation.ts";

/** How long a request that got no answer may still be at work in the server, as one principal's calls and others' see it. */
const OWN_DOUBT_MS = 60_000;
const OTHERS_DOUBT_MS = 10 * 60_000;
const MAX_ABANDONED = 1000;

/** A request that the server is working on. */
export interface Asker {
  params: object;
  principal: string | undefined;
  /** Absent for a request that is no call, so that nobody can be asked. */
  context?: Pick<CallContext, "askInput" | "signal">;
}

/**
 * Up to revision 2025-11-25 a server's question does not say which call it belongs to. It goes to a call only when its
 * stream proves that, or when no other request could have asked it.
 */
export class Askers {
  readonly #active = new Set<Asker>();
  #abandoned: { asker: Omit<Asker, "context">; at: number }[] = [];

  enter(asker: Asker): void {
    this.#active.add(asker);
  }

  leave(asker: Asker, answered: boolean): void {
    this.#active.delete(asker);
    if (answered) return;
    const now = Date.now();
    this.#abandoned = this.#abandoned.filter(({ at }) => now - at < OTHERS_DOUBT_MS).slice(-MAX_ABANDONED);
    this.#abandoned.push({ asker: { params: asker.params, principal: asker.principal }, at: now });
  }

  /** `origin` is the asker whose response stream carried the question, if one did. */
  async ask(params: unknown, origin: Asker | undefined): Promise<Elicited> {
    const asker = origin ?? this.#only();
    if (!asker?.context || !this.#active.has(asker)) {
      throw new Error(
        "Pawl cannot tell which call this question belongs to, so nobody was asked. Make the call while no other is open on this server.",
      );
    }
    const { context } = asker;
    const question = questionOf(params);
    try {
      return accepting(question, await unlessAborted(context.askInput(question), context.signal));
    } catch (error) {
      if (context.signal.aborted) return { action: "cancel" };
      if (error instanceof ToolError && error.code === "declined") return { action: "decline" };
      throw error;
    }
  }

  #only(): Asker | undefined {
    const [only] = this.#active;
    if (!only || this.#active.size > 1) return undefined;
    const now = Date.now();
    const inDoubt = this.#abandoned.some(({ asker, at }) =>
      asker.principal === only.principal
        ? now - at < OWN_DOUBT_MS && !isDeepStrictEqual(asker.params, only.params)
        : now - at < OTHERS_DOUBT_MS,
    );
    return inDoubt ? undefined : only;
  }
}

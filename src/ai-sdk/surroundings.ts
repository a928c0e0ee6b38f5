import type { ToolExecutionOptions } from "ai";

type Surrounding = Pick<ToolExecutionOptions, "messages" | "experimental_context">;

/** Beyond this many executions left paused, the oldest one's surroundings are forgotten. */
const MAX_LEFT = 1000;

/**
 * What the SDK gave the tool call that last attended each execution. It is kept through a pause, because this process
 * carries on its own paused executions wherever they are approved. It is never journaled.
 */
export class Surroundings {
  readonly #attended = new Map<string, { surrounding: Surrounding; calls: number }>();
  readonly #left = new Map<string, Surrounding>();

  of(executionId: string): Surrounding {
    return this.#attended.get(executionId)?.surrounding ?? this.#left.get(executionId) ?? { messages: [] };
  }

  /** Gives the function to call when the tool call is over. */
  attend(executionId: string, { messages, experimental_context }: Surrounding): (goesOn: boolean) => void {
    const entry = this.#attended.get(executionId) ?? { surrounding: { messages }, calls: 0 };
    entry.surrounding = { messages, experimental_context };
    entry.calls++;
    this.#attended.set(executionId, entry);
    return (goesOn) => {
      if (--entry.calls > 0) return;
      this.#attended.delete(executionId);
      this.#left.delete(executionId);
      if (goesOn) this.#left.set(executionId, entry.surrounding);
      const [oldest] = this.#left.keys();
      if (oldest !== undefined && this.#left.size > MAX_LEFT) this.#left.delete(oldest);
    };
  }
}

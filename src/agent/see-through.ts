import type { Conversation, TurnOptions, TurnResult } from "./contract.ts";

/**
 * Carries a completed turn on until its background work has ended and the model has heard of it. Jobs with no timeout,
 * such as a server, are not waited for.
 */
export async function seeThrough(
  conversation: Conversation,
  first: TurnResult,
  options: TurnOptions = {},
): Promise<TurnResult> {
  let result = first;
  while (result.reason === "completed") {
    const hasNews = await conversation.waitForBackground({ ...options, bounded: true });
    if (options.signal?.aborted) return { reason: "aborted_tools", text: result.text };
    if (!hasNews) break;
    result = await conversation.resume(options);
  }
  return result;
}

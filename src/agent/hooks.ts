import { messageOf } from "../errors.ts";

interface Verdict {
  stop?: string;
  continue?: string;
}

/** What a hook says. One that throws says `stop`, and one that is still thinking at an abort says nothing. */
export async function consult(
  hook: () => Verdict | undefined | Promise<Verdict | undefined>,
  signal: AbortSignal,
): Promise<Verdict> {
  if (signal.aborted) return {};
  let giveUp = (): void => {};
  const over = new Promise<undefined>((resolve) => {
    giveUp = () => resolve(undefined);
  });
  signal.addEventListener("abort", giveUp);
  try {
    return (await Promise.race([hook(), over])) ?? {};
  } catch (thrown) {
    return { stop: `A hook failed: ${messageOf(thrown)}` };
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}

import type { Execution } from "../api/execution.ts";
import type { FollowOptions, Runtime } from "../api/runtime.ts";
import { CURSOR_HEADER } from "../api/wire/protocol.ts";
import { PawlError } from "../errors.ts";
import { type Connection, SILENCE_MS, segment } from "./connection.ts";

/** The methods that set an execution going. */
export type Verbs = Pick<
  Runtime,
  "run" | "retry" | "approve" | "reject" | "resolve" | "answer" | "cancel" | "rollback" | "resume"
> & { runSnippet: Runtime["snippet"]["run"] };

/** Below the time after which proxies give up on a request, and below `SILENCE_MS`. */
const WAIT_S = 25;

export function executionPath(id: string, rest = ""): string {
  return `/v1/executions/${segment(id)}${rest}`;
}

/** With `untilRest` they behave as the runtime's do. Without, each resolves as soon as the server has taken it. */
export function createVerbs(connection: Connection, untilRest: boolean): Verbs {
  async function post(path: string, options: FollowOptions & { by?: string }, more?: object): Promise<Execution> {
    const { signal, onEvent, onAccepted, ...given } = options;
    const body = { ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)), ...more };
    // A wait in this request would save a round trip, but a restart during it would leave the caller without the id.
    const [execution, headers] = await connection.exchange<Execution>("POST", path, { query: { wait: 0 }, body });
    const cursor = Number(headers.get(CURSOR_HEADER));
    onAccepted?.({ id: execution.id, cursor });
    return untilRest ? follow(execution, cursor, options) : execution;
  }

  async function follow(first: Execution, from: number, options: FollowOptions & { by?: string }): Promise<Execution> {
    const { signal, onEvent, by } = options;
    const ask = (verb: string, wait: number): Promise<Execution> =>
      connection.persist(() =>
        connection.send("POST", executionPath(first.id, `/${verb}`), {
          query: { wait },
          body: by ? { by } : {},
          silenceMs: SILENCE_MS,
        }),
      );
    let cursor = from;
    async function tell(follow: "rest" | "none"): Promise<void> {
      if (!onEvent) return;
      const path = executionPath(first.id, "/events");
      for await (const event of connection.events<Parameters<typeof onEvent>[0]>(path, { cursor, follow })) {
        cursor = event.cursor;
        // A view must not disturb the execution that it watches.
        (async () => onEvent(event))().catch(() => {});
      }
    }

    let cancelling: Promise<Execution> | undefined;
    const cancel = (): void => {
      cancelling = ask("cancel", 0);
      cancelling.catch(() => {});
    };
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel, { once: true });
    try {
      let execution = first;
      for (;;) {
        while (execution.status === "running") {
          await tell("rest");
          execution = await ask("resume", WAIT_S);
        }
        if (!cancelling || execution.status !== "paused") break;
        execution = await cancelling;
        cancelling = undefined;
      }
      await tell("none");
      return execution;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** A cancel sent after the start could come too late for the program's first effects. */
  async function start(path: string, options: FollowOptions = {}, more?: object): Promise<Execution> {
    if (options.signal?.aborted)
      throw new PawlError("aborted", "The signal was already aborted, so nothing was started.");
    return post(path, options, more);
  }

  const on = async (id: string, verb: string, options: FollowOptions = {}, more?: object): Promise<Execution> =>
    post(executionPath(id, `/${verb}`), options, more);

  return {
    run: (code, options) => start("/v1/executions", options, { code }),
    runSnippet: async (name, options) => start(`/v1/snippets/${segment(name)}/run`, options),
    retry: async (id, code, options) => start(executionPath(id, "/retry"), options, { code }),
    approve: (id, options) => on(id, "approve", options),
    reject: (id, options) => on(id, "reject", options),
    resolve: (id, seq, resolution, options) => on(id, "resolve", options, { seq, ...resolution }),
    answer: (id, seq, answer, options) => on(id, "answer", options, { seq, answer }),
    cancel: (id, options) => on(id, "cancel", options),
    rollback: (id, options) => on(id, "rollback", options),
    resume: (id, options) => on(id, "resume", options),
  };
}

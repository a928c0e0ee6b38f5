import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type CallContext, type Caller, type Connector, ToolError } from "./connector.ts";

export const ANYONE: Caller = { principal: undefined, credentials: undefined };

export function callContext(overrides: Partial<CallContext> = {}): CallContext {
  return {
    ...ANYONE,
    executionId: "e1",
    callId: "e1:code:1",
    idempotencyKey: "e1:1",
    signal: new AbortController().signal,
    progress() {},
    checkpoint: undefined,
    saveCheckpoint() {},
    ...overrides,
  };
}

/** Closes the connector when the current test ends. */
export function closing<T extends Connector>(connector: T): T {
  onTestFinished(() => connector.close?.());
  return connector;
}

type Call = [tool: string, args: unknown];

/** A fresh connector, and calls to it that behave in known ways. */
interface ConnectorSubject {
  connector: Connector;
  /** A call of a `readOnly` tool whose result holds the text. */
  echo(text: string): Call | Promise<Call>;
  /** A call that its source definitely refuses. */
  fail: Call;
  /** A call that does not end until it is aborted, where the connector has one. */
  hang?: Call;
  /** How often the hanging call has reached its source. */
  hangs?(): number;
}

/** What the engine relies on in every connector. `create` runs inside each test, so it may use `onTestFinished`. */
export function connectorSuite(title: string, create: () => ConnectorSubject | Promise<ConnectorSubject>): void {
  async function subject(): Promise<ConnectorSubject> {
    const made = await create();
    closing(made.connector);
    return made;
  }

  describe(`${title} as a connector`, () => {
    test("lists tools with distinct names, as one object for as long as they stay the same", async () => {
      const { connector, echo } = await subject();
      const [first, second] = await Promise.all([connector.list(ANYONE), connector.list(ANYONE)]);
      const [tool, args] = await echo("x");
      const before = JSON.stringify(first);
      await connector.call(tool, args, callContext());
      expect(second).toBe(first);
      expect(await connector.list(ANYONE)).toBe(first);
      expect(await (connector.refresh ?? connector.list).call(connector, ANYONE)).toBe(first);
      expect(JSON.stringify(first)).toBe(before);
      expect(new Set(first.tools.map(({ name }) => name)).size).toBe(first.tools.length);
      expect(first.tools.find(({ name }) => name === tool)?.readOnly).toBe(true);
      if (first.tools.some(({ revertible }) => revertible)) expect(connector.revert).toBeTypeOf("function");
    });

    test("gives each of many concurrent calls its own result, with no listing first", async () => {
      const { connector, echo } = await subject();
      const texts = Array.from({ length: 20 }, (_, n) => `<${n}> naïve 查询 🙂`);
      const results = await Promise.all(
        texts.map(async (text) => connector.call(...(await echo(text)), callContext())),
      );
      for (const [n, text] of texts.entries()) expect(JSON.stringify(results[n])).toContain(text);
    });

    test("reports a refusal and an unknown tool as definite failures, and goes on working", async () => {
      const { connector, echo, fail } = await subject();
      for (const [tool, args] of [fail, ["no_such_tool", {}], ["toString", {}]] satisfies Call[]) {
        const error = await rejection(connector.call(tool, args, callContext()));
        expect(error).toBeInstanceOf(Error);
        expect(error).not.toMatchObject({ outcome: "unknown" });
      }
      expect(JSON.stringify(await connector.call(...(await echo("still")), callContext()))).toContain("still");
    });

    test("never passes an aborted call off as a definite failure, and never sends it twice", async () => {
      const { connector, echo, hang, hangs } = await subject();
      if (hang && hangs) {
        const controller = new AbortController();
        const outcome = rejection(connector.call(...hang, callContext({ signal: controller.signal })));
        await vi.waitFor(() => expect(hangs()).toBe(1), 30_000);
        controller.abort(new Error("enough"));
        const error = await outcome;
        expect(error instanceof ToolError ? error.outcome : "unknown").toBe("unknown");
      }
      expect(JSON.stringify(await connector.call(...(await echo("after")), callContext()))).toContain("after");
      expect(hangs?.() ?? 1).toBe(1);
    });

    test("starts no call whose signal has already aborted, and can be closed twice", async () => {
      const { connector, echo, hang, hangs } = await subject();
      const [tool, args] = hang ?? (await echo("x"));
      await rejection(connector.call(tool, args, callContext({ signal: AbortSignal.abort() })));
      await connector.close?.();
      await connector.close?.();
      expect(hangs?.() ?? 0).toBe(0);
    });
  });
}

/** What the promise rejects with. Fails the test if it resolves. */
export function rejection(promise: Promise<unknown>): Promise<unknown> {
  return promise.then(
    () => expect.unreachable("it should have been rejected"),
    (error: unknown) => error,
  );
}

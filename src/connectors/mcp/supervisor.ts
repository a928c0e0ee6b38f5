import { ToolError } from "../../catalog/connector.ts";
import type { Era, ServerCache } from "./cache.ts";
import type { Connection } from "./connection.ts";
import type { Failures } from "./failure.ts";
import type { Authorizer } from "./http-transport.ts";
import type { McpServer } from "./options.ts";
import type { Roots } from "./roots.ts";

/** This many failures in a row are followed by a new start at once. */
const FREE_FAILURES = 2;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
/** A server that has lived this long was not failing to start. */
const SETTLED_MS = 60_000;

interface SupervisorOptions {
  server: McpServer;
  cache: ServerCache;
  failures: Failures;
  roots: Roots;
  authorizer(): Promise<Authorizer | undefined>;
  startupMs: number;
  onToolsChanged(): void;
}

/** Keeps one connection to a server: opens it at first need, again after it has ended, and less often if it keeps ending. */
export class Supervisor {
  readonly #options: SupervisorOptions;
  readonly #closed = new AbortController();
  /** The current connection, and retired ones that still wait for answers. */
  readonly #open = new Set<Connection>();
  #current: Connection | undefined;
  #opening: Promise<Connection> | undefined;
  #era: Era | undefined;
  #openedAt = 0;
  #failuresInRow = 0;
  #pause: { until: number; error: ToolError } | undefined;

  constructor(options: SupervisorOptions) {
    this.#options = options;
  }

  get live(): Connection | undefined {
    return this.#current?.usable ? this.#current : undefined;
  }

  /** Rejects with a `ToolError`. */
  async connection(): Promise<Connection> {
    if (this.#closed.signal.aborted) throw this.#options.failures.closed();
    const { live } = this;
    // Roots can be declared only when connecting. A server that has had a call may hold state, and goes without.
    if (live && !live.hasRoots && !live.called && this.#options.roots.offered) live.retire();
    else if (live) return live;
    this.#opening ??= this.#reopen().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  /** The server has answered a call, so it works. */
  noteAnswer(): void {
    this.#failuresInRow = 0;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#opening?.catch(() => {});
    await Promise.all(Array.from(this.#open, (connection) => connection.close()));
  }

  async #reopen(): Promise<Connection> {
    const { failures, startupMs } = this.#options;
    const previous = this.#current;
    this.#current = undefined;
    if (previous?.retired && "command" in this.#options.server && previous.ending !== undefined) await previous.close();
    if (previous?.ending !== undefined && !previous.retired) {
      // The old process may hold a lock or a port that the new one needs.
      await previous.close();
      if (Date.now() - this.#openedAt > SETTLED_MS) this.#failuresInRow = 0;
      this.#noteFailure(failures.down("keeps stopping", previous.ending, previous.stderr), false);
    }
    const waitMs = (this.#pause?.until ?? 0) - Date.now();
    if (this.#pause && waitMs > 0 && waitMs <= LONGEST_PAUSE_MS) {
      const { code, message, hint, data } = this.#pause.error;
      const when = `Pawl tries it again at the first need after ${Math.ceil(waitMs / 1000)} s.`;
      throw new ToolError(code, message, { hint: `${hint} ${when}`, data });
    }
    this.#openedAt = Date.now();
    try {
      this.#current = await this.#connect();
      return this.#current;
    } catch (thrown) {
      const error = thrown instanceof ToolError ? thrown : failures.down("could not start", thrown);
      // A login may come at any moment, and must work at once.
      if (error.code !== "needs_login") this.#noteFailure(error, Date.now() - this.#openedAt >= startupMs);
      throw error;
    }
  }

  /** A start that ran out of time is too dear to repeat at once: the next waits as long again. */
  #noteFailure(error: ToolError, timedOut: boolean): void {
    const beyond = ++this.#failuresInRow - FREE_FAILURES;
    const pauseMs = Math.max(
      beyond > 0 ? FIRST_PAUSE_MS * 2 ** (beyond - 1) : 0,
      timedOut ? this.#options.startupMs : 0,
    );
    this.#pause = { until: Date.now() + Math.min(pauseMs, LONGEST_PAUSE_MS), error };
  }

  async #connect(): Promise<Connection> {
    const { server, cache, failures, roots, startupMs, onToolsChanged } = this.#options;
    if ("client" in server) return new (await import("./connection.ts")).Connection(server.client);
    const { connect } = await import("./connect.ts");
    this.#era ??= await cache.readEra();
    const authorizer = await this.#options.authorizer();
    const { signal } = this.#closed;
    if (signal.aborted) throw failures.closed();
    const options = { era: this.#era, timeoutMs: startupMs, signal, failures, roots, authorizer, onToolsChanged };
    const { connection, era, ended } = await connect(server, options);
    this.#open.add(connection);
    void ended.then(() => this.#open.delete(connection));
    if (era !== this.#era) await cache.writeEra(era);
    this.#era = era;
    return connection;
  }
}

import type { BackendFactory, IQueueBackend, PostgresConnection } from "bullmq";
import { messageOf, PawlError } from "../errors.ts";
import { passwordsIn } from "../stores/postgres/credentials.ts";

/** Where BullMQ keeps its jobs. */
export interface Backend {
  /** What BullMQ's classes take as `connection`, and the factory that reads it. */
  connection: unknown;
  factory: BackendFactory<IQueueBackend, unknown>;
  /** The factory for queues that only add and count. However many there are, they share their connections. */
  sharing: BackendFactory<IQueueBackend, unknown>;
  /** Makes sure that it answers and is set up. May be called again, to mend one that was wiped. */
  prepare(): Promise<void>;
  close(): void;
}

export const TIMEOUT_MS = 10_000;
const SCHEMA = "pawl_queue";

/** Loads BullMQ and one driver. Nothing is connected yet. */
export function openBackend(url: string): Promise<Backend> {
  return url.startsWith("redis") ? openRedis(url) : openPostgres(url);
}

/** The driver's error is not kept as the cause: it may hold the connection's settings. */
export function queueFailure(url: string, thrown: unknown): PawlError {
  if (thrown instanceof PawlError) return thrown;
  const cause = messageOf(thrown instanceof AggregateError ? thrown.errors[0] : thrown).replace(/\.$/, "");
  const safe = passwordsIn(url).reduce((text, secret) => text.replaceAll(secret, "***"), cause);
  const label = url.replace(/\?.*/, "").replace(/\/\/.*@/, "//");
  return new PawlError("queue_unavailable", `The queue at ${label} cannot be used: ${safe}.`, {
    hint: url.startsWith("redis")
      ? "Check that Redis is running there, and its password."
      : `Check that PostgreSQL is running there, and that the user may create or use the schema "${SCHEMA}".`,
  });
}

async function openPostgres(url: string): Promise<Backend> {
  const [bullmq, { default: pg }] = await Promise.all([import("bullmq"), import("pg")]);
  /** A connection that breaks while it is checked out fails its query, and must not also end the process. */
  class Client extends pg.Client {
    constructor(config?: ConstructorParameters<typeof pg.Client>[0]) {
      super(config);
      this.on("error", () => {});
    }
  }
  // `options` in a URL would replace the search path that BullMQ sets; given apart, the two are joined.
  const [base, query] = url.split(/\?(.*)/);
  const parameters = new URLSearchParams(query);
  const options = parameters.get("options") ?? undefined;
  parameters.delete("options");
  const config = {
    connectionString: options ? `${base}?${parameters}` : url,
    options,
    fallback_application_name: "pawl queue",
    connectionTimeoutMillis: TIMEOUT_MS,
    query_timeout: TIMEOUT_MS,
    // Or a process that froze in a migration would keep all others from starting.
    idle_in_transaction_session_timeout: TIMEOUT_MS / 2,
    keepAlive: true,
  };
  const connection = { ...config, schema: SCHEMA, max: 3, allowExitOnIdle: true, Client };
  let shared: PostgresConnection | undefined;
  function close(): void {
    shared?.close().catch(() => {});
    shared = undefined;
  }
  function share(): PostgresConnection {
    if (shared) return shared;
    shared = new bullmq.PostgresConnection(connection);
    // BullMQ remembers a first connection that failed, and would never try again.
    shared.waitUntilReady().catch(close);
    return shared;
  }
  return {
    connection,
    sharing: (name, options) => new bullmq.PostgresQueueBackend(share(), name, { ...options, connection }, false),
    factory: bullmq.createPostgresBackend as Backend["factory"],
    async prepare(): Promise<void> {
      const client = new Client(config);
      try {
        await client.connect();
        // Migrating takes a lock and the right to create schemas, even when there is nothing to do.
        const version = await bullmq.assertSchemaCompatibility(client, SCHEMA).catch((thrown: unknown) => {
          if (thrown instanceof bullmq.SchemaMigrationRequiredError) return 0;
          throw thrown;
        });
        if (version < bullmq.LATEST_SCHEMA_VERSION) await bullmq.runMigrations(client, SCHEMA);
      } finally {
        client.end().catch(() => {});
      }
    },
    close,
  };
}

async function openRedis(url: string): Promise<Backend> {
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]);
  // BullMQ requires that a worker's commands outwait a lost connection.
  const redis = new Redis(url, { maxRetriesPerRequest: null }).on("error", () => {}).setMaxListeners(0);
  return {
    connection: redis,
    factory: bullmq.createRedisBackend as Backend["factory"],
    sharing: bullmq.createRedisBackend as Backend["factory"],
    async prepare(): Promise<void> {
      const probe = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: TIMEOUT_MS });
      let cause: unknown;
      probe.on("error", (error) => {
        cause ??= error;
      });
      try {
        await probe.connect();
      } catch (thrown) {
        throw cause ?? thrown;
      } finally {
        probe.disconnect();
      }
    },
    close: () => redis.disconnect(),
  };
}

import { createHash, randomBytes } from "node:crypto";
import type { RunOptions } from "../../api/runtime.ts";
import { messageOf, PawlError } from "../../errors.ts";
import { QUEUE_NAME, QUEUE_NAME_RULE } from "../../journal/hand-off.ts";
import { FORMAT_VERSION, type StartRecord } from "../../journal/records.ts";
import { encode } from "../../values/codec.ts";
import { scopeReaches } from "../policy/policy.ts";
import type { Services } from "../services.ts";

const MAX_LABEL_LENGTH = 2000;
const MAX_SCOPE_GLOBS = 20_000;
const ID_DIGITS = 20;

/** Random, or derived from the idempotency key, so that the store's own uniqueness settles a race. */
export function executionIdFor({ idempotencyKey, principal }: RunOptions): string {
  if (idempotencyKey === undefined) return randomBytes(ID_DIGITS / 2).toString("hex");
  const hash = createHash("sha256").update(JSON.stringify([principal, idempotencyKey]));
  return hash.digest("hex").slice(0, ID_DIGITS);
}

/** Derived, so that an execution can have only one. The time tells apart executions that had one idempotency key. */
export function successorIdOf(id: string, createdAt: number): string {
  return createHash("sha256").update(`retry of ${id} ${createdAt}`).digest("hex").slice(0, ID_DIGITS);
}

export function checkLabel(name: string, value: unknown): void {
  if (value === undefined || (typeof value === "string" && value.length <= MAX_LABEL_LENGTH)) return;
  throw new PawlError("invalid_argument", `"${name}" must be text of at most ${MAX_LABEL_LENGTH} characters.`, {
    hint: "Give a short text, or its hash where it must be unique.",
  });
}

function queueFor({ handOff }: Services, asked: unknown): string | undefined {
  if (asked === undefined) return handOff?.queue;
  if (typeof asked !== "string" || !QUEUE_NAME.test(asked)) {
    throw new PawlError("invalid_argument", '"queue" is not the name of a queue.', { hint: QUEUE_NAME_RULE });
  }
  if (handOff) return asked;
  throw new PawlError("invalid_argument", "A queue was named, but this runtime drives its executions itself.", {
    hint: 'Set "queue" in the config, or name none.',
  });
}

let place: { zone: string | undefined; timeZone: string; locale: string } | undefined;

/** Asking `Intl` costs more than a whole empty program, so its answer is kept while TZ stays the same. */
function currentPlace(): { timeZone: string; locale: string } {
  if (!place || place.zone !== process.env.TZ) {
    const { timeZone, locale } = new Intl.DateTimeFormat().resolvedOptions();
    place = { zone: process.env.TZ, timeZone: !timeZone || timeZone === "Etc/Unknown" ? "UTC" : timeZone, locale };
  }
  return place;
}

export async function startRecordFor(services: Services, source: string, options: RunOptions): Promise<StartRecord> {
  const { limits } = services;
  const { description = "", principal, scope, parentCallId } = options;
  checkSource(source, limits.maxSourceBytes);
  for (const name of ["description", "principal", "parentCallId", "idempotencyKey"] as const) {
    checkLabel(name, options[name]);
  }
  const isGlobs = Array.isArray(scope) && scope.every((glob) => typeof glob === "string");
  if (scope !== undefined && (!isGlobs || scope.length > MAX_SCOPE_GLOBS)) {
    throw new PawlError("invalid_argument", `"scope" must be a list of at most ${MAX_SCOPE_GLOBS} globs.`, {
      hint: 'For example ["files.read_*"].',
    });
  }
  for (const glob of scope ?? []) checkLabel("scope", glob);
  const value = encodeInput(options.input, limits.maxValueBytes);
  const { timeZone, locale } = currentPlace();
  const versions = await services.executor.versions();
  return {
    type: "start",
    at: Math.floor(services.clock.now()),
    format: FORMAT_VERSION,
    versions,
    source,
    description,
    principal,
    scope: scope && [...scope],
    parentCallId,
    approveAll: options.approveAll === true || undefined,
    preflight: options.preflight === false ? false : undefined,
    queue: queueFor(services, options.queue),
    seed: randomBytes(16).toString("hex"),
    timeZone,
    locale,
    limits,
    connectors: [...services.globals]
      .filter((spellings) => scopeReaches(scope, spellings))
      .map(([name, global]) => ({ name, global, place: services.connectors.get(name)?.place })),
    policy: services.policyText,
    owner: services.lease.owner,
    value,
  };
}

function checkSource(source: unknown, maxBytes: number): void {
  if (typeof source !== "string") {
    throw new PawlError("invalid_argument", "The program must be text: the body of an async function.");
  }
  if (source.length > maxBytes || Buffer.byteLength(source) > maxBytes) {
    throw new PawlError("invalid_argument", `The program is longer than ${maxBytes} bytes.`, {
      hint: "Pass data as the run's input, or raise limits.maxSourceBytes.",
    });
  }
}

function encodeInput(input: unknown, maxBytes: number): string {
  try {
    return encode(input, maxBytes);
  } catch (thrown) {
    const hint = thrown instanceof PawlError ? thrown.hint : undefined;
    throw new PawlError("invalid_argument", `The input cannot be stored: ${messageOf(thrown)}`, { hint });
  }
}

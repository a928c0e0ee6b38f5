import * as z from "zod/mini";
import { QUEUE_NAME, QUEUE_NAME_RULE } from "../journal/hand-off.ts";
import { parseAddress } from "../stores/postgres/address.ts";
import { LONGEST_TIMEOUT_MS } from "../waiting/promises.ts";
import { MOST_CONCURRENCY } from "./queue-settings.ts";
import { fault, keys, text, wholeNumber } from "./shapes.ts";

/** A password that is not percent-encoded would end the host early, and be printed as part of the address. */
const REDIS_URL = /^rediss?:\/\/([^/?#@\s]*@)?[^/?#@\s]+(\/\d*)?(\?[^#@\s]*)?$/;

function isQueueUrl(url: string): boolean {
  return (REDIS_URL.test(url) && URL.canParse(url)) || parseAddress(url) !== undefined;
}

const NOT_A_URL = fault(
  "is not a Redis or PostgreSQL URL",
  'Write it as "redis://:PASSWORD@HOST:PORT", with the password percent-encoded, or remove it to use the store\'s database.',
);

export const QUEUE_SHAPE: z.ZodMiniType = keys(
  {
    url: text.check(z.refine(isQueueUrl, NOT_A_URL)),
    name: text.check(z.regex(QUEUE_NAME, fault("is not the name of a queue", QUEUE_NAME_RULE))),
    concurrency: wholeNumber(1, MOST_CONCURRENCY),
    drainMs: wholeNumber(0, LONGEST_TIMEOUT_MS),
  },
  { redis: 'Name it "url".' },
);

// Runs inside QuickJS, once, when the image is built. Every pass starts from the memory that this leaves.
import { decode, encode } from "../../values/codec.ts";
import type { GuestCalls, GuestSetup } from "../bridge.ts";
import { installConnectors } from "./connectors.ts";
import { guestConsole } from "./console.ts";
import { installDeterminism, performance } from "./determinism.ts";
import { define, host, limits } from "./host.ts";
import { reject, resolve, ToolCallError } from "./requests.ts";
import { describe } from "./thrown.ts";
import { timers } from "./timers.ts";

installDeterminism();
define(globalThis, { ...timers, console: guestConsole, ToolCallError });

function prepare(json: string, input: string): void {
  const setup: GuestSetup = JSON.parse(json);
  limits.maxValueBytes = setup.maxValueBytes;
  limits.maxLogBytes = setup.maxLogBytes;
  performance.timeOrigin = setup.startedAt;
  define(globalThis, { input: decode(input) });
  installConnectors(setup);
}

const encodeResult = (value: unknown): string => encode(value, limits.maxValueBytes);

Object.assign(host, { prepare, resolve, reject, encodeResult, describe } satisfies GuestCalls);

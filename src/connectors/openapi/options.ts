import type { Via } from "../../environment/via.ts";

export interface Login {
  username: string;
  password: string;
}

export interface PlacedKey {
  value: string;
  in: "header" | "query" | "cookie";
  name: string;
}

export interface OpenApiAuth {
  /** Also serves OAuth 2 and OpenID Connect schemes. */
  bearer?: string;
  basic?: Login;
  /** A bare key goes where the document's security scheme says. */
  apiKey?: string | PlacedKey;
  /** By the name of a security scheme, for a service that takes several keys. */
  schemes?: Record<string, string | Login>;
}

/** Must send the request once, follow no redirect, and stop when `init.signal` aborts. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface OpenApiOptions {
  /** A path, a URL or the document itself. */
  spec: string | URL | object;
  /** Replaces every server that the document names. */
  baseUrl?: string;
  serverVariables?: Record<string, string>;
  headers?: Record<string, string>;
  auth?: OpenApiAuth;
  /** The header in which each write carries its call's idempotency key. */
  idempotencyHeader?: string;
  /** Believe that its methods mean what HTTP says they do. */
  trust?: boolean;
  /** Replaces the `callMs` limit for its tools. */
  timeoutMs?: number;
  /** After decompression. 32 MB by default. */
  maxResponseBytes?: number;
  /** Other origins to which a redirect is followed, without credentials. */
  redirectOrigins?: readonly string[];
  /** The folder within which a file's references may point. By default the document's own. */
  refRoot?: string;
  fetch?: Fetch;
  /** Sends its requests from there, in place of `fetch`. */
  via?: Via;
}

export const DEFAULT_RESPONSE_BYTES = 32 * 1024 * 1024;

// Where each provider is and how to sign in to it, from settings and the usual variables.
import { PawlError } from "../../errors.ts";
import type { Api, Capabilities, ProviderSettings, Variables } from "./settings.ts";

export interface Provider {
  name: string;
  api: Api;
  /** Unchecked: a mistake in one provider must not stop the others. */
  baseUrl: string | undefined;
  /** The variable or setting to name in a hint. */
  urlSource: string;
  key: string | undefined;
  keySource: string;
  needsKey: boolean;
  /** For Anthropic: the key goes in `Authorization`, as gateways want it. */
  bearer?: boolean;
  models: ReadonlyMap<string, Partial<Capabilities>>;
  /** Holds for all of its models, unless more is known. */
  assumed: Partial<Capabilities>;
}

type Defaults = Omit<Provider, "name" | "models" | "assumed"> & { assumed?: Partial<Capabilities> };

const filled = (text: string | undefined): string | undefined => text?.trim() || undefined;

/** Ollama's own variable may be as little as `host` or `:port`, and may name the address that it listens on. */
function ollamaUrl(host: string): string {
  if (host.includes("://")) return host;
  const named = host.replace(/^(0\.0\.0\.0)?(?=:\d+$|$)/, "127.0.0.1");
  return `http://${named}${/:\d+(\/|$)/.test(named) ? "" : ":11434"}`;
}

function builtIn(env: Variables): Map<string, Defaults> {
  const bearer = !filled(env.ANTHROPIC_API_KEY) && !!filled(env.ANTHROPIC_AUTH_TOKEN);
  const key = (keySource: string): Pick<Provider, "key" | "keySource"> => ({ key: filled(env[keySource]), keySource });
  const url = (urlSource: string, otherwise?: string): Pick<Provider, "baseUrl" | "urlSource"> => ({
    baseUrl: filled(env[urlSource]) ?? otherwise,
    urlSource,
  });
  const window = Number(env.OLLAMA_CONTEXT_LENGTH);
  return new Map(
    Object.entries<Defaults>({
      anthropic: {
        api: "anthropic",
        ...url("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
        ...key(bearer ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY"),
        needsKey: true,
        bearer,
      },
      openai: {
        api: "openai",
        ...url("OPENAI_BASE_URL", "https://api.openai.com/v1"),
        ...key("OPENAI_API_KEY"),
        needsKey: true,
      },
      ollama: {
        api: "openai-compatible",
        baseUrl: ollamaUrl(filled(env.OLLAMA_HOST) ?? ""),
        urlSource: "OLLAMA_HOST",
        ...key("OLLAMA_API_KEY"),
        needsKey: false,
        assumed: Number.isInteger(window) && window > 0 ? { contextWindow: window } : {},
      },
      compatible: { api: "openai-compatible", ...url("OPENAI_BASE_URL"), ...key("OPENAI_API_KEY"), needsKey: false },
    }),
  );
}

export function readProviders(
  settings: Readonly<Record<string, ProviderSettings>>,
  env: Variables,
): Map<string, Provider> {
  const known = builtIn(env);
  const providers = new Map<string, Provider>();
  for (const name of new Set([...Object.keys(settings), ...known.keys()])) {
    const given = settings[name] ?? {};
    const base = known.get(name);
    const source = (key: string): string => `the "${key}" of the provider "${name}"`;
    const [baseUrl, key] = [filled(given.baseUrl), filled(given.apiKey)];
    providers.set(name, {
      name,
      api: given.api ?? base?.api ?? "openai-compatible",
      baseUrl: baseUrl ?? base?.baseUrl,
      urlSource: base && !baseUrl ? base.urlSource : source("baseUrl"),
      key: key ?? base?.key,
      keySource: base && !key ? base.keySource : source("apiKey"),
      needsKey: base?.needsKey ?? false,
      bearer: !key && base?.bearer,
      models: new Map(Object.entries(given.models ?? {})),
      assumed: base?.assumed ?? {},
    });
  }
  return providers;
}

/** The keys in use, and those in the usual variables that something else outranks. */
export function keysIn(providers: ReadonlyMap<string, Provider>, env: Variables): string[] {
  const keys = [...providers.values(), ...builtIn(env).values()].map(({ key }) => key);
  return [...keys, filled(env.ANTHROPIC_AUTH_TOKEN)].filter((key) => key !== undefined);
}

/** The URL that the API's paths are added to. Its errors do not quote the URL, which may hold a secret. */
export function endpointOf({ name, api, baseUrl = "", urlSource }: Provider): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new PawlError("invalid_provider", `The provider "${name}" has no usable base URL.`, {
      hint: `Set ${urlSource} to an http or https URL with no user, password or query.`,
    });
  }
  const path = url.pathname.replace(/\/+$/, "");
  // Anthropic's clients take a base without the version, and OpenAI's a base with it.
  const lacksVersion = api === "anthropic" ? !path.endsWith("/v1") : path === "";
  return `${url.origin}${path}${lacksVersion ? "/v1" : ""}`;
}

import { onTestFinished } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { createProject } from "./project.ts";

export const TOKEN = "the-operator-token";
export const AGENT_TOKEN = "the-agent-token";

type Project = ReturnType<typeof createProject>;

/** A project whose `pawl serve` takes the two tokens above. */
export function servedProject(config: object = {}): Project {
  const project = createProject(config);
  Object.assign(project.env, { PAWL_TOKEN: TOKEN, PAWL_AGENT_TOKEN: AGENT_TOKEN });
  return project;
}

/** Starts the server, which ends with the test. */
export async function serve(project: Project = servedProject(), port: string = "0") {
  const child = project.launch("serve", "--port", port, "--json");
  const { url, console: link } = await new Promise<{ url: string; console: string }>((resolve, reject) => {
    child.process.stdout.once("data", (line) => resolve(JSON.parse(line)));
    void child.ended.then(({ stderr }) => reject(new Error(stderr)));
  });
  if (!url) throw new Error((await child.ended).stdout);

  function clientFor(token: string) {
    const client = createClient({ url, token });
    onTestFinished(() => client.close());
    return client;
  }

  function request(route: string, token?: string, body?: unknown, headers: Record<string, string> = {}) {
    const [method, path] = route.split(" ");
    return fetch(url + path, {
      method,
      headers: { ...(token && { Authorization: `Bearer ${token}` }), "Content-Type": "application/json", ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  }

  return {
    project,
    child,
    url,
    link,
    port: new URL(url).port,
    clientFor,
    operator: clientFor(TOKEN),
    agent: clientFor(AGENT_TOKEN),
    request,
    /** As a plain JSON client. */
    async json(...args: Parameters<typeof request>) {
      const response = await request(...args);
      return { status: response.status, headers: response.headers, body: JSON.parse(await response.text()) };
    },
  };
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

import { afterAll, beforeAll } from "vitest";
import { environmentSuite } from "../src/environment/environment.suite.ts";
import { createRemoteEnvironment } from "../src/environment/remote/environment.ts";
import { startPawlServer, TOKEN } from "./support/exec-server.ts";
import { PAWL } from "./support/project.ts";

let server: Awaited<ReturnType<typeof startPawlServer>>;
beforeAll(async () => {
  server = await startPawlServer();
});
afterAll(() => server.stop());

environmentSuite("pawl exec-server on a WebSocket", () => createRemoteEnvironment({ url: server.url, token: TOKEN }));

environmentSuite("pawl exec-server on stdio", () =>
  createRemoteEnvironment({ command: process.execPath, args: [PAWL, "exec-server", "--listen", "stdio"] }),
);

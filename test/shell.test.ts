import { afterAll, beforeAll, describe } from "vitest";
import { viewOf } from "../src/environment/confined.ts";
import { createRemoteEnvironment } from "../src/environment/remote/environment.ts";
import { PawlError } from "../src/errors.ts";
import { commandsSuite } from "../src/workspace/shell/commands.suite.ts";
import { jobsSuite } from "../src/workspace/shell/jobs.suite.ts";
import { startPawlServer, TOKEN } from "./support/exec-server.ts";

let server: Awaited<ReturnType<typeof startPawlServer>>;
beforeAll(async () => {
  server = await startPawlServer();
});
afterAll(() => server.stop());

/** Offers only the protocol's core, as a peer with none of Pawl's extensions does. */
function withoutExtensions() {
  const remote = createRemoteEnvironment({ url: server.url, token: TOKEN });
  const refuse = () => Promise.reject(new PawlError("unsupported", "The peer cannot do that."));
  return viewOf(remote, {
    info: async () => ({
      ...(await remote.info()),
      features: { closeStdin: false, resize: false, signals: false, rename: false },
    }),
    async spawn(options) {
      const child = await remote.spawn(options);
      return {
        exited: child.exited,
        closed: child.closed,
        write: (data) => child.write(data),
        kill: () => child.kill(),
        signal: (signal) => (signal === "SIGINT" ? child.signal(signal) : refuse()),
        closeStdin: refuse,
        resize: refuse,
      };
    },
  });
}

describe("the shell through pawl exec-server", () => {
  commandsSuite(withoutExtensions);
  jobsSuite(withoutExtensions);
});

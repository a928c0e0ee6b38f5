import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { discoveryTests, fileTests } from "./files.suite.ts";
import { processTests } from "./processes.suite.ts";
import { type CreateEnvironment, eventually, isRunning, subjectOf } from "./subject.suite.ts";

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop };
}

/** What every environment does. Where `info().features` lacks something, the suite expects `unsupported`. */
export function environmentSuite(title: string, create: CreateEnvironment): void {
  describe(`${title} as an environment`, () => {
    processTests(create);
    fileTests(create);
    discoveryTests(create);

    test("is ready once started, and names a shell that runs", async () => {
      const { environment, info, fs, run } = await subjectOf(create);
      await environment.ready();
      expect(await environment.status()).toEqual({ state: "ready" });
      expect(info.platform).toBe(process.platform);
      expect((await fs.stat(info.cwd)).kind).toBe("directory");
      expect((await run("", { argv: [info.shell.path, "-c", "echo $((6 * 7))"] })).stdout).toBe("42\n");
    });

    test("ends its processes when closed, starts no more, and can be closed twice", async () => {
      const { environment, fs, folder, start } = await subjectOf(create);
      const { text, printed } = await start("echo $$; exec sleep 600", { cwd: "/" });
      await printed("\n");
      await fs.remove(folder);
      await environment.close();
      await eventually(() => expect(isRunning(Number(text()))).toBe(false));
      await expect(start("true", { cwd: "/" })).rejects.toMatchObject({ code: "environment_unavailable" });
      await environment.close();
    });

    test("sends an HTTP request's method, headers and body, and gives the whole response", async () => {
      const { environment } = await subjectOf(create);
      const { url } = await serve(async (request, response) => {
        const body = await text(request);
        response.writeHead(418, { "x-seen": `${request.method} ${request.url} ${request.headers["x-sent"]}` });
        response.end(body);
      });
      const response = await environment.fetch(`${url}/a?b=1`, {
        method: "PUT",
        headers: { "x-sent": "1" },
        body: "é",
      });
      expect([response.status, response.headers.get("x-seen"), await response.text()]).toEqual([
        418,
        "PUT /a?b=1 1",
        "é",
      ]);
    });

    test("follows a redirect unless told not to", async () => {
      const { environment } = await subjectOf(create);
      const { url } = await serve((request, response) => {
        if (request.url === "/old") response.writeHead(302, { location: "/new" }).end();
        else response.end("moved");
      });
      expect(await (await environment.fetch(`${url}/old`)).text()).toBe("moved");
      const manual = await environment.fetch(`${url}/old`, { redirect: "manual" });
      expect([manual.status, manual.headers.get("location")]).toEqual([302, "/new"]);
    });

    test("streams a response before it ends, and stops at an abort", async () => {
      const { environment } = await subjectOf(create);
      const { url } = await serve((_, response) => response.write("first"));
      const controller = new AbortController();
      const reader = (await environment.fetch(url, { signal: controller.signal })).body?.getReader();
      expect(Buffer.from((await reader?.read())?.value).toString()).toBe("first");
      controller.abort();
      await expect(reader?.read()).rejects.toThrow();
    });

    test("rejects a request to a server that has stopped", async () => {
      const { environment } = await subjectOf(create);
      const { url, stop } = await serve(() => {});
      stop();
      await expect(environment.fetch(url)).rejects.toThrow();
    });
  });
}

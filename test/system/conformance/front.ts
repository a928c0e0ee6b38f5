import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Stands between the suite and the server. The suite has no way to send a token, so this adds one; and it calls tools by
 * fixed names, so this turns `test_NAME` into Pawl's `test__NAME`, and one listed name back.
 * All else passes unchanged, Host and Origin included.
 */
export async function front(url: string, token: string): Promise<string> {
  const proxy = createServer(async (incoming, outgoing) => {
    const body = (await text(incoming)).replace(/("name": ?"test_)(?!_)/, "$1_");
    const { "content-length": _length, "transfer-encoding": _encoding, ...headers } = incoming.headers;
    if (headers["mcp-name"]) headers["mcp-name"] = String(headers["mcp-name"]).replace(/^test_(?!_)/, "test__");
    const options = { method: incoming.method, headers: { ...headers, authorization: `Bearer ${token}` } };
    const onward = request(`${url}/mcp`, options, (reply) => {
      const { "content-length": _size, ...answered } = reply.headers;
      outgoing.writeHead(Number(reply.statusCode), answered).flushHeaders();
      if (!body.includes('"tools/list"')) reply.pipe(outgoing);
      else void text(reply).then((list) => outgoing.end(list.replace("test__json_schema", "json_schema")));
    });
    onward.on("error", () => outgoing.destroy()).end(body);
    outgoing.on("close", () => outgoing.writableFinished || onward.destroy());
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close().closeAllConnections());
  await once(proxy, "listening");
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
}

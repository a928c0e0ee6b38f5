// An app to be bundled. A POST to /run has a program as its body, and one to /approve an execution's id.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createRuntime } from "pawl";
import { createLocalEnvironment } from "pawl/environment";

const bank = {
  transfer: {
    input: { type: "object", properties: { amount: { type: "number" } }, required: ["amount"] },
    run({ amount }) {
      appendFileSync("ledger.txt", `${amount}\n`);
      return { sent: amount };
    },
  },
};

const opening = createRuntime({
  home: "state",
  tools: { bank },
  workspace: { root: "." },
  environment: createLocalEnvironment(),
  policy: { allow: ["js.eval", { tool: "bank.transfer", when: { amount: { lt: 10 } } }] },
});

const server = createServer(async (request, response) => {
  const [runtime, body] = await Promise.all([opening, text(request)]);
  response.end(JSON.stringify(await (request.url === "/run" ? runtime.run(body) : runtime.approve(body))));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

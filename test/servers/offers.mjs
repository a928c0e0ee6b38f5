// What the test server offers beyond plain tools: prompts, resources, and tools that ask the client for something.
const json = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

export const form = (message) => ({
  message,
  requestedSchema: {
    type: "object",
    properties: { name: { type: "string" }, copies: { type: "integer", default: 1 } },
    required: ["name"],
  },
});

export const CAPABILITIES = { prompts: {}, resources: {} };

export function askingTools() {
  let visits = 0;
  return [
    // 2025-11-25: sends the request that it is given, and returns the client's answer.
    ["send", { run: async ({ request }, { mcpReq }) => json(await mcpReq.send(request)) }],
    [
      "visit_first",
      {
        run({ url }) {
          if (visits++ > 0) return json({ visits });
          const elicitations = [{ mode: "url", message: "Connect your account", url, elicitationId: "v" }];
          throw Object.assign(new Error("Visit first"), { code: -32042, data: { elicitations } });
        },
      },
    ],
    // 2026-07-28: requires the inputs that it is given, and returns what it is sent again with.
    [
      "need",
      {
        run: ({ inputRequests }, { mcpReq }) =>
          mcpReq.inputResponses
            ? json({ responses: mcpReq.inputResponses, state: mcpReq.requestState() })
            : { resultType: "input_required", inputRequests, requestState: "s1" },
      },
    ],
    ["resources/list", { run: () => json({ own: true }) }],
  ];
}

export function addOffers(server) {
  server.setRequestHandler("prompts/list", ({ params }) =>
    params?.cursor
      ? { prompts: [{ name: "part" }] }
      : {
          prompts: [{ name: "greet", description: "Greets", arguments: [{ name: "who", required: true }] }],
          nextCursor: "2",
        },
  );
  server.setRequestHandler("prompts/get", ({ params }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Hello, ${params.arguments.who}` } }],
  }));
  server.setRequestHandler("resources/list", () => ({ resources: [{ uri: "note://1", name: "first" }] }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: [{ uriTemplate: "note://{id}", name: "note" }],
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => ({
    contents: [{ uri, text: `text of ${uri}` }],
  }));
}

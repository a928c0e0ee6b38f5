import { isRecord } from "../../values/is-record.ts";

/** Above the largest question that a call may ask. */
const MAX_EVENT_CHARS = 1024 * 1024;

/** Passes an event stream on unchanged, and tells the id of each `elicitation/create` in it before its reader sees it. */
export function tapQuestions(response: Response, onQuestion: (id: unknown) => void): Response {
  const decoder = new TextDecoder();
  let line = "";
  let data = "";
  let afterReturn = false;

  function endLine(): void {
    if (line.startsWith("data:") && data.length < MAX_EVENT_CHARS) data += `${line.slice(5)}\n`;
    else if (line === "") {
      if (data.includes("elicitation")) inspect(data);
      data = "";
    }
    line = "";
  }

  function inspect(text: string): void {
    try {
      const message: unknown = JSON.parse(text);
      if (isRecord(message) && message.method === "elicitation/create") onQuestion(message.id);
    } catch {
      // The stream's reader deals with what cannot be parsed.
    }
  }

  const tap = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      const text = decoder.decode(chunk, { stream: true });
      const pieces = (afterReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
      if (text !== "") afterReturn = text.endsWith("\r");
      for (const [index, piece] of pieces.entries()) {
        if (index > 0) endLine();
        if (line.length < MAX_EVENT_CHARS) line += piece;
      }
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(tap), response);
}

import { type InputRequest, ToolError } from "../../catalog/connector.ts";
import { isRecord } from "../../values/is-record.ts";

type Content = Record<string, string | number | boolean | string[]>;

export type Elicited = { action: "accept"; content?: Content } | { action: "decline" | "cancel" };

/** The question in the parameters of an `elicitation/create`. */
export function questionOf(params: unknown): InputRequest {
  const { mode = "form", message, url, requestedSchema } = isRecord(params) ? params : {};
  if (typeof message === "string") {
    if (mode === "form" && isRecord(requestedSchema)) return { message, schema: formOf(requestedSchema) };
    const page = mode === "url" && typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
    if (page?.protocol === "https:" || page?.protocol === "http:") return { message, url: page.href };
  }
  throw new ToolError("invalid_input_request", "A request for input needs a message, and a form or an http(s) URL.");
}

/** An answer has been checked against the question's schema. For a URL, any answer says that the page was visited. */
export function accepting({ schema }: InputRequest, answer: unknown): Elicited {
  if (!isRecord(schema)) return { action: "accept" };
  const defaults = Object.entries(isRecord(schema.properties) ? schema.properties : {}).flatMap(([name, field]) =>
    isRecord(field) && field.default !== undefined ? [[name, field.default]] : [],
  );
  return { action: "accept", content: { ...Object.fromEntries(defaults), ...(isRecord(answer) && answer) } };
}

/** Closed, so that a misspelt field is refused while the person can still correct it. */
function formOf(schema: Record<string, unknown>): Record<string, unknown> {
  return { ...schema, type: "object", additionalProperties: false };
}

// Fits a stored history to the model that is about to read it. The stored messages are never changed.
import type { ImagePart, ModelMessage, ToolModelMessage } from "ai";

const LEFT_OUT = { type: "text", text: "[An image was left out: this model reads none.]" } as const;
const MOVED = { type: "text", text: "[The image is in the next message.]" } as const;
export const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

function takeImages(message: ToolModelMessage, note: { text: string }, images: ImagePart[]): ToolModelMessage {
  const content = message.content.map((part): typeof part => {
    if (part.type !== "tool-result" || part.output.type !== "content") return part;
    const lines = part.output.value.map((item) => {
      if (item.type === "text") return item.text;
      if (!("data" in item && item.mediaType.startsWith("image/"))) return "[A file was left out.]";
      images.push({ type: "image", image: item.data, mediaType: item.mediaType });
      return note.text;
    });
    return { ...part, output: { type: "text", value: lines.join("\n") } };
  });
  return { ...message, content };
}

export function withoutImages(messages: readonly ModelMessage[]): ModelMessage[] {
  return messages.map((message) => {
    if (message.role === "tool") return takeImages(message, LEFT_OUT, []);
    if (message.role !== "user" || typeof message.content === "string") return message;
    const content = message.content.map((part) =>
      part.type === "image" || (part.type === "file" && part.mediaType.startsWith("image/")) ? LEFT_OUT : part,
    );
    return { ...message, content };
  });
}

/** Chat Completions has only text in a tool's result, so its images follow the results, in a message of the user's. */
export function withImagesAfterResults(messages: readonly ModelMessage[]): ModelMessage[] {
  const images: ImagePart[] = [];
  return messages.flatMap((message, place): ModelMessage[] => {
    if (message.role !== "tool") return [message];
    const results = takeImages(message, MOVED, images);
    const due = images.length > 0 && messages[place + 1]?.role !== "tool";
    return due ? [results, { role: "user", content: images.splice(0) }] : [results];
  });
}

/** Marks the end, and where the last request ended: Anthropic looks back only 20 blocks from a mark for a hit. */
export function withCacheMarks(messages: readonly ModelMessage[]): ModelMessage[] {
  const marks = [messages.length - 1, messages.map(({ role }) => role).lastIndexOf("assistant") - 1];
  return messages.map((message, place) =>
    marks.includes(place) ? { ...message, providerOptions: { ...message.providerOptions, ...CACHED } } : message,
  );
}

export function callIdsIn(messages: readonly ModelMessage[]): Set<string> {
  const ids = new Set<string>();
  for (const { content } of messages) {
    if (typeof content === "string") continue;
    for (const part of content) if (part.type === "tool-call") ids.add(part.toolCallId);
  }
  return ids;
}

import { fileURLToPath } from "node:url";
import { type ContentBlock, RequestError } from "@agentclientprotocol/sdk";
import type { Prompt, PromptPart } from "../agent/contract.ts";
import { fenced } from "./markdown.ts";

/** The `fs` tools take paths, not URLs. A fragment names lines, as in `#L10:20`. */
function placeOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}

function partOf(block: ContentBlock): PromptPart {
  if (block.type === "text") return { type: "text", text: block.text };
  if (block.type === "image") return { type: "image", data: block.data, mimeType: block.mimeType };
  if (block.type === "resource_link") return { type: "text", text: `[${block.name}](${placeOf(block.uri)})` };
  if (block.type === "resource") {
    const { resource } = block;
    if ("text" in resource) {
      const content = fenced(resource.text, "", Number.POSITIVE_INFINITY);
      return { type: "text", text: `\nThe content of ${placeOf(resource.uri)}:\n${content}\n` };
    }
    const { mimeType, blob, uri } = resource;
    if (mimeType?.startsWith("image/")) return { type: "image", data: blob, mimeType };
    return { type: "text", text: `[a binary file, not attached](${placeOf(uri)})` };
  }
  throw RequestError.invalidParams(undefined, `Pawl takes no ${block.type}. Send text, images or files.`);
}

/** Neighbouring texts are joined: an editor cuts a sentence at each file that it mentions. */
export function promptOf(blocks: readonly ContentBlock[]): Prompt {
  const parts: PromptPart[] = [];
  for (const part of blocks.map(partOf)) {
    const last = parts.at(-1);
    if (part.type === "text" && last?.type === "text") last.text += part.text;
    else parts.push(part);
  }
  if (parts.every((part) => part.type === "text" && part.text.trim() === "")) {
    throw RequestError.invalidParams(undefined, "The prompt is empty.");
  }
  const [first] = parts;
  return parts.length === 1 && first?.type === "text" ? first.text : parts;
}

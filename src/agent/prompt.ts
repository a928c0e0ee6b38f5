import { PawlError } from "../errors.ts";
import type { Prompt, PromptPart } from "./contract.ts";

/** Characters of text and base64 together. No provider takes a larger request. */
const MAX_PROMPT_LENGTH = 32 * 1024 * 1024;
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;

export function partsOf(prompt: Prompt): PromptPart[] {
  const given: readonly PromptPart[] = typeof prompt === "string" ? [{ type: "text", text: prompt }] : prompt;
  const parts = given.filter((part) => part.type !== "text" || part.text.trim() !== "");
  if (parts.length === 0) throw new PawlError("invalid_argument", "The prompt is empty.", { hint: "Say what to do." });
  const length = parts.reduce((sum, part) => sum + (part.type === "text" ? part.text : part.data).length, 0);
  if (length > MAX_PROMPT_LENGTH) {
    throw new PawlError("invalid_argument", "The prompt is larger than 32 MiB.", {
      hint: "Put it in a file, and ask the agent to read that.",
    });
  }
  if (parts.some((part) => part.type === "image" && !BASE64.test(part.data))) {
    throw new PawlError("invalid_argument", "An image's data must be base64.", {
      hint: "Give its bytes, not an address.",
    });
  }
  return parts;
}

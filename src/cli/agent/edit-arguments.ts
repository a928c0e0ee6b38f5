import type { OwnParts } from "../../setup/assemble.ts";

const MOST_KEPT = 16;

/** Events cut long arguments short, and a diff needs them whole. This keeps those of the latest file edits. */
export function keepEditArguments(): { hooks: OwnParts["hooks"]; argumentsOf(callId: string): unknown } {
  const kept = new Map<string, unknown>();
  return {
    argumentsOf: (callId) => kept.get(callId),
    hooks: {
      beforeCall({ callId, tool, args }) {
        if (tool === "fs.write" || tool === "fs.edit") kept.set(callId, args);
        const [oldest = ""] = kept.keys();
        if (kept.size > MOST_KEPT) kept.delete(oldest);
      },
    },
  };
}

export const MAX_DEPTH = 400;
/** What aliases may add to a document when they are written out. Microsoft Graph's has under a million values. */
const MAX_ALIASED_VALUES = 5_000_000;

function decodeText(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 or UTF-16 text; save it as UTF-8");
  }
}

/** Aliases share objects, so a small file can stand for more values than any later walk could visit. */
function boundAliases(document: unknown): void {
  const sizes = new Map<object, number>();
  let aliased = 0;
  function sizeOf(value: unknown): number {
    if (typeof value === "string") return 1 + (value.length >> 6);
    if (typeof value !== "object" || value === null) return 1;
    const known = sizes.get(value);
    if (known === 0) throw new Error("a YAML anchor holds an alias of itself; use $ref for recursion");
    aliased += known ?? 0;
    if (aliased > MAX_ALIASED_VALUES) throw new Error("its YAML aliases expand to more than 5 million values");
    if (known !== undefined) return known;
    sizes.set(value, 0);
    const size = Object.values(value).reduce((sum: number, item) => sum + sizeOf(item), 1);
    sizes.set(value, size);
    return size;
  }
  sizeOf(document);
}

async function parseYaml(text: string): Promise<unknown> {
  const { CORE_SCHEMA, loadAll, mergeTag, YAMLException } = await import("js-yaml");
  const limits = { maxDepth: MAX_DEPTH, maxTotalMergeKeys: 1_000_000 };
  try {
    const documents = loadAll(text, { schema: CORE_SCHEMA.withTags(mergeTag), ...limits }).filter(Boolean);
    if (documents.length > 1) throw new Error("it holds several YAML documents; keep one in a file");
    boundAliases(documents[0]);
    return documents[0];
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown;
    throw new Error(`it is not valid YAML: ${thrown.reason}${thrown.mark ? ` at line ${thrown.mark.line + 1}` : ""}`);
  }
}

/** JSON, with comments and trailing commas or without, or YAML. An error quotes nothing from the text. */
export async function parseDocument(bytes: Uint8Array): Promise<unknown> {
  const text = decodeText(bytes);
  if (!/^\s*([{[]|\/[/*])/.test(text)) return parseYaml(text);
  try {
    return JSON.parse(text);
  } catch {
    const { parse, printParseErrorCode } = await import("jsonc-parser");
    const errors: Parameters<typeof parse>[1] = [];
    const document: unknown = parse(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first === undefined) return document;
    return parseYaml(text).catch(() => {
      const line = text.slice(0, first.offset).split("\n").length;
      throw new Error(`it is not valid JSON: ${printParseErrorCode(first.error)} at line ${line}`);
    });
  }
}

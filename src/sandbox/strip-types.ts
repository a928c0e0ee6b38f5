import { transform } from "sucrase";
import { parse } from "sucrase/dist/esm/parser/index.js";
import { state } from "sucrase/dist/esm/parser/traverser/base.js";
import { applyEdits, type Edit } from "./syntax-tree.ts";

interface Word {
  text: string;
  start: number;
  end: number;
  startsLine: boolean;
}

const DECLARING = /^(declare|export|function|interface|namespace|type)$/;
const VALUE = /^(async|class|const|enum|function|let|var)$/;

const SPARE_REREADS = 200_000;
const REREADS_A_CHARACTER = 10;
let rereadsLeft = 0;

// Sucrase tries one reading and goes back for another, which doubles its time with each level of `<T>(<T>(…))`.
// It has no limit of its own. This one counts tokens and not time, so that a replay comes to the same verdict.
parse("", false, true, false);
const parser: typeof state = Object.getPrototypeOf(state);
const goBack = parser.restoreFromSnapshot;
parser.restoreFromSnapshot = function (snapshot): void {
  rereadsLeft -= 1 + this.tokens.length - snapshot.tokensLength;
  if (rereadsLeft < 0)
    throw refusal("Type assertions or arrow functions are nested too deeply. Use variables.", this.start);
  goBack.call(this, snapshot);
};

function refusal(message: string, pos: number): SyntaxError {
  return Object.assign(new SyntaxError(message), { pos });
}

/** Turns TypeScript into JavaScript with every line where it was. The build makes one file of it, loaded on need. */
export function stripTypes(source: string): string {
  rereadsLeft = SPARE_REREADS + REREADS_A_CHARACTER * source.length;
  const guarded = applyEdits(source, guardsFor(source));
  return transform(guarded, { transforms: ["typescript"], disableESTransforms: true }).code;
}

/** Sucrase only blanks types out, which can join the statements on either side of one, or part `return` from its value. */
function guardsFor(source: string): Edit[] {
  const guards: Edit[] = [];
  const insert = (at: number, text: string): number => guards.push({ start: at, end: at, text });
  let before: Word | undefined;
  let blanked: Word[] = [];
  let done = 0;
  for (const { start, end, isType } of parse(source, false, true, false).tokens) {
    const word = { text: source.slice(start, end), start, end, startsLine: source.slice(done, start).includes("\n") };
    done = end;
    if (isType) {
      blanked.push(word);
      continue;
    }
    if (blanked.length > 1) {
      refuseNamespaces(blanked);
      const isOperand = blanked[0]?.text === "<" && !blanked[0].startsLine;
      if (endsStatement(blanked, word.text)) insert(start, ";");
      else if (isOperand && (before?.text === "return" || before?.text === "throw")) insert(before.end, " 0,");
    }
    before = word;
    blanked = [];
  }
  return guards;
}

/** Whether the types end a statement that `next` would carry on without them. */
function endsStatement(blanked: Word[], next: string): boolean {
  if (!/^[([`+*/-]/.test(next)) return false;
  if (/^(as|satisfies)$/.test(blanked[0]?.text ?? "") && /^[([`]/.test(next)) return true;
  const declares = ({ text, startsLine }: Word, index: number): boolean =>
    (index === 0 || startsLine) &&
    DECLARING.test(text) &&
    /^(?!(extends|in|is)$)[\w$]/.test(blanked[index + 1]?.text ?? "");
  return blanked.at(-1)?.text === ";" || blanked.some(declares);
}

/** Sucrase takes every namespace for a type, and would drop its values without a word. */
function refuseNamespaces(blanked: Word[]): void {
  let depth = 0;
  let inNamespace = false;
  for (const [index, { text, start }] of blanked.entries()) {
    const previous = blanked[index - 1]?.text;
    if (text === "{" || text === "${") depth++;
    else if (text === "}" && --depth === 0) inNamespace = false;
    else if (depth === 0 && text === "namespace") inNamespace = previous !== "declare";
    else if (inNamespace && previous === "export" && VALUE.test(text)) {
      throw refusal("A namespace can hold only types. Use an object.", start);
    }
  }
}

import jsTokens, { type Token } from "js-tokens";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { More, visible } from "./text.tsx";

const MAX_HIGHLIGHTED = 200_000;
const FIRST_LINES = 400;
const KEYWORDS = new Set(
  `as async await break case catch class const continue declare default delete do else enum export extends finally for
  function if in instanceof interface let namespace new of readonly return switch throw try type typeof var void while
  yield`.split(/\s+/),
);
const LITERALS = new Set(["true", "false", "null", "undefined", "NaN", "Infinity"]);

type Line = { text: string; kind?: string }[];

function kindOf({ type, value }: Token, before: string | undefined, after: string | undefined): string | undefined {
  if (type.endsWith("Comment")) return "comment";
  if (/String|Template|RegularExpression/.test(type)) return "string";
  if (type === "NumericLiteral" || LITERALS.has(value)) return "literal";
  if (type !== "IdentifierName") return undefined;
  if (KEYWORDS.has(value) && before !== "." && after !== ":") return "keyword";
  return after === "(" ? "callee" : undefined;
}

function linesOf(source: string): Line[] {
  const text = source.replaceAll("\r\n", "\n").replace(/\n$/, "");
  if (text.length > MAX_HIGHLIGHTED) return text.split("\n").map((line) => [{ text: line }]);
  const tokens = [...jsTokens(text)];
  const lines: Line[] = [[]];
  tokens.forEach((token, index) => {
    const kind = kindOf(token, tokens[index - 1]?.value, tokens[index + 1]?.value);
    token.value.split("\n").forEach((piece, nth) => {
      if (nth > 0) lines.push([]);
      lines.at(-1)?.push({ text: piece, kind });
    });
  });
  return lines;
}

interface CodeProps {
  text: string;
  numbered?: boolean;
  /** A line to point out, from 1. */
  mark?: number;
  /** Shows only this many lines on each side of the mark. */
  around?: number;
}

export function Code({ text, numbered, mark, around }: CodeProps): JSX.Element {
  const lines = useMemo(() => linesOf(text), [text]);
  const [limit, setLimit] = useState(FIRST_LINES);
  const marked = useRef<HTMLDivElement>(null);
  const excerpt = mark !== undefined && around !== undefined;
  const from = excerpt ? Math.max(0, mark - 1 - around) : 0;
  const to = excerpt ? mark + around : Math.max(limit, (mark ?? 0) + 10);

  useEffect(() => {
    const pane = marked.current?.closest(".scrolls");
    if (pane && marked.current && !excerpt) pane.scrollTop = marked.current.offsetTop - pane.clientHeight / 2;
  }, [mark]);

  return (
    <div class={numbered ? "code numbered" : "code"}>
      {lines.slice(from, to).map((line, index) => {
        const number = from + index + 1;
        const here = number === mark;
        return (
          <div key={number} class={here ? "line marked" : "line"} data-line={number} ref={here ? marked : undefined}>
            <code>
              {line.map(({ text, kind }, nth) =>
                kind ? (
                  <span key={nth} class={kind}>
                    {visible(text)}
                  </span>
                ) : (
                  visible(text)
                ),
              )}
            </code>
          </div>
        );
      })}
      {!excerpt && <More left={lines.length - to} noun="line" onClick={() => setLimit(to * 4)} />}
    </div>
  );
}

import { diffArrays } from "diff";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { LongText, More, Name } from "./text.tsx";

/** Past this many changed lines, the old text is shown whole and then the new, which takes no search. */
const MAX_EDITS = 1000;
const FIRST_LINES = 120;

export interface Edit {
  before: string;
  after: string;
}

interface Row {
  kind: "del" | "ins" | "div";
  text: string;
}

function rowsOf({ before, after }: Edit): Row[] {
  const [old, fresh] = [before === "" ? [] : before.split("\n"), after === "" ? [] : after.split("\n")];
  const changes = diffArrays(old, fresh, { maxEditLength: MAX_EDITS }) ?? [
    { value: old, removed: true, added: false },
    { value: fresh, removed: false, added: true },
  ];
  return changes.flatMap(({ value, added, removed }) =>
    value.map((text): Row => ({ kind: added ? "ins" : removed ? "del" : "div", text: text.replace(/\r$/, "") })),
  );
}

export function Diff({ path, before, after }: Edit & { path: string }): JSX.Element {
  const rows = useMemo(() => rowsOf({ before, after }), [before, after]);
  const [limit, setLimit] = useState(FIRST_LINES);
  const total = (kind: Row["kind"]): number => rows.filter((row) => row.kind === kind).length;
  return (
    <figure class="well diff">
      <figcaption>
        <Name text={path} mono />
        <span class="mono">
          <span class="good">+{total("ins")}</span> <span class="bad">−{total("del")}</span>
        </span>
      </figcaption>
      {rows.slice(0, limit).map(({ kind: Kind, text }, index) => (
        <Kind key={index} class="change">
          <LongText text={text} />
        </Kind>
      ))}
      <More left={rows.length - limit} noun="line" onClick={() => setLimit(limit * 8)} />
    </figure>
  );
}

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { render } from "../../src/values/render.ts";
import { Code } from "./code.tsx";
import { LongText, More, Name } from "./text.tsx";

const FIRST_FIELDS = 50;
const FIRST_LENGTH = 20_000;

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function Rendered({ value }: { value: unknown }): JSX.Element {
  const text = useMemo(() => render(value, { multiline: true }), [value]);
  const [length, setLength] = useState(FIRST_LENGTH);
  return (
    <>
      <Code text={text.slice(0, length)} />
      <More left={text.length - length} noun="character" onClick={() => setLength(length * 8)} />
    </>
  );
}

function Leaf({ value }: { value: unknown }): JSX.Element {
  if (value instanceof Date) return <span class="mono wait">{render(value)}</span>;
  if (typeof value !== "string") return <Rendered value={value} />;
  // The quotes tell "5" from 5, and show spaces at either end.
  return (
    <div class={value.includes("\n") ? "mono" : "mono quoted"}>
      <LongText text={value} />
    </div>
  );
}

/** Any value: an object as its fields, and text as it reads, without escapes. */
export function Value({ value }: { value: unknown }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_FIELDS);
  const fields = isPlainObject(value) ? Object.entries(value) : [];
  if (fields.length === 0) {
    return (
      <div class="well padded">
        <Leaf value={value} />
      </div>
    );
  }
  return (
    <div class="well">
      <dl class="fields">
        {fields.slice(0, limit).map(([key, item]) => (
          <div key={key}>
            <dt>
              <Name text={key} mono />
            </dt>
            <dd>
              <Leaf value={item} />
            </dd>
          </div>
        ))}
      </dl>
      <More left={fields.length - limit} noun="field" onClick={() => setLimit(limit * 8)} />
    </div>
  );
}

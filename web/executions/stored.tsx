import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ExecutionDetail } from "../../src/api/execution.ts";
import { bytes } from "../parts/format.ts";
import { Loaded } from "../parts/states.tsx";
import { LongText } from "../parts/text.tsx";
import { Value } from "../parts/value.tsx";
import { useResource } from "../state/resource.ts";
import { server } from "../state/server.ts";

/** Anything larger would stall the page. */
const MAX_BYTES = 8_000_000;

interface StoredProps {
  execution: ExecutionDetail;
  /** What `artifact` calls the value. */
  name: string;
  value?: unknown;
  view?: (value: unknown) => JSX.Element;
}

const asValue = (value: unknown): JSX.Element => <Value value={value} />;

function Fetched({ execution: { id }, name, view = asValue }: StoredProps): JSX.Element {
  const part = useResource(
    `${id} ${name}`,
    async (previous?: { value: unknown }) => previous ?? server().artifact(id, name),
  );
  return <Loaded from={part}>{({ value }) => view(value)}</Loaded>;
}

/** A value of an execution. One that is kept outside the journal shows its start, and loads on request. */
export function Stored(props: StoredProps): JSX.Element {
  const { execution, name, value, view = asValue } = props;
  const [wanted, setWanted] = useState(false);
  const artifact = execution.artifacts.find((each) => each.name === name);
  if (!artifact) return view(value);
  if (wanted) return <Fetched {...props} />;
  return (
    <div class="well">
      <p class="mono padded">
        <LongText text={artifact.preview} />
      </p>
      {artifact.bytes <= MAX_BYTES ? (
        <button type="button" class="more" onClick={() => setWanted(true)}>
          Load all {bytes(artifact.bytes)}
        </button>
      ) : (
        <p class="muted padded">
          It has {bytes(artifact.bytes)}. Read it with <code>pawl artifact</code>.
        </p>
      )}
    </div>
  );
}

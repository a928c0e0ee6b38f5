import type { JSX } from "preact";
import { count, shortId } from "../parts/format.ts";
import { PageHead } from "../parts/layout.tsx";
import { Callout, Empty, Loaded } from "../parts/states.tsx";
import type { Resource } from "../state/resource.ts";
import { linkTo } from "../state/route.ts";
import { Queue } from "./queue.tsx";
import { MAX_PAUSED, type Waiting } from "./waiting.ts";

export function InboxPage({ waiting }: { waiting: Resource<Waiting> }): JSX.Element {
  const total = waiting.data?.items.length;
  const about = total ? `${count(total, "call")} waiting for a person` : "Approvals, questions and unknown outcomes";
  return (
    <div class="page narrow">
      <PageHead title="Inbox" about={about} />
      <Loaded from={waiting}>
        {({ items, more, unreadable }) => (
          <>
            {more && (
              <Callout tone="wait">These are the newest {MAX_PAUSED} paused executions. More wait behind them.</Callout>
            )}
            {unreadable.slice(0, 3).map((id) => (
              <Callout key={id} tone="bad">
                Execution <a href={linkTo("executions", id)}>{shortId(id)}</a> could not be read.
              </Callout>
            ))}
            {items.length === 0 && (
              <Empty icon="check" title="Nothing is waiting for you">
                When a program needs an approval or an answer, it pauses and shows up here.
              </Empty>
            )}
            <Queue items={items} grouped />
          </>
        )}
      </Loaded>
    </div>
  );
}

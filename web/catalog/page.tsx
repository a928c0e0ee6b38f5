import type { JSX } from "preact";
import { Field, Form, jsonIn, textIn } from "../parts/dialog.tsx";
import { PageHead, Tabs } from "../parts/layout.tsx";
import { goTo, linkTo } from "../state/route.ts";
import { server } from "../state/server.ts";
import { RulesTab, SnippetsTab } from "./saved.tsx";
import { ToolsTab } from "./tools.tsx";

/** Kept while the page is open, so that a look at the types or at the run does not lose it. */
const draft = new Map([["code", 'const found = await codemode.search("read a file");\nreturn found;']]);

function TryTab(): JSX.Element {
  async function run(form: FormData): Promise<string> {
    const options = {
      input: jsonIn(form, "input"),
      description: textIn(form, "description") || "Tried in the console",
    };
    goTo("executions", (await server().atOnce.run(textIn(form, "code"), options)).id);
    return "Started";
  }
  function keep({ target }: Event): void {
    if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)
      draft.set(target.name, target.value);
  }
  const note = <span class="muted grow">It runs for real, under the same policy as an agent's program.</span>;
  return (
    <div class="panel padded" onInput={keep}>
      <Form verb="Run" onSubmit={run} beside={note}>
        <Field label="Program" name="code" initial={draft.get("code")} rows={12} required />
        <Field label="Input, as JSON (optional)" name="input" initial={draft.get("input")} rows={2} />
        <Field label="Description (optional)" name="description" initial={draft.get("description")} />
      </Form>
    </div>
  );
}

const TABS = [
  { id: "tools", name: "Tools", view: ToolsTab },
  { id: "rules", name: "Rules", view: RulesTab },
  { id: "snippets", name: "Snippets", view: SnippetsTab },
  { id: "try", name: "Try a program", view: TryTab },
] as const;

export function CatalogPage({ tab }: { tab?: string }): JSX.Element {
  const current = TABS.find(({ id }) => id === tab) ?? TABS[0];
  const tabs = TABS.map(({ id, name }) => ({ id, name, href: linkTo("catalog", id) }));
  return (
    <div class="page">
      <PageHead title="Catalog" about="What programs can call, and what asks first" />
      <Tabs label="Catalog" current={current.id} tabs={tabs} />
      <current.view />
    </div>
  );
}

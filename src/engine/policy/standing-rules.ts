import { createHash } from "node:crypto";
import type { StandingRule } from "../../api/lifecycle.ts";
import { PawlError } from "../../errors.ts";
import type { Store } from "../../journal/store.ts";

const NAMESPACE = "rules";

/** A rule holds for one tool, one principal and one endpoint, so its id is derived from those. */
function idOf(tool: string, principal: string | undefined, endpoint: string | undefined): string {
  return createHash("sha256")
    .update(JSON.stringify([tool, principal, endpoint]))
    .digest("hex")
    .slice(0, 32);
}

export async function findRule(
  store: Store,
  tool: string,
  principal: string | undefined,
  endpoint: string | undefined,
): Promise<StandingRule | undefined> {
  const document = await store.getDocument(NAMESPACE, idOf(tool, principal, endpoint));
  return document && (JSON.parse(document.value) as StandingRule);
}

/** A rule that exists stays as it is. */
export async function saveRule(store: Store, rule: Omit<StandingRule, "id">): Promise<void> {
  const id = idOf(rule.tool, rule.principal, rule.endpoint);
  await store.putDocument(NAMESPACE, id, JSON.stringify({ id, ...rule }), 0);
}

export async function listRules(store: Store): Promise<StandingRule[]> {
  const rules = (await store.listDocuments(NAMESPACE)).map(({ value }) => JSON.parse(value) as StandingRule);
  return rules.sort((a, b) => (a.tool < b.tool ? -1 : Number(a.tool > b.tool)));
}

export async function removeRule(store: Store, idOrTool: string): Promise<StandingRule> {
  const matches = (await listRules(store)).filter(
    ({ id, tool }) => tool === idOrTool || (idOrTool && id.startsWith(idOrTool)),
  );
  const [rule, other] = matches;
  if (!rule) {
    throw new PawlError("not_found", `No stored rule matches "${idOrTool}".`, { hint: "`pawl rule list` shows them." });
  }
  if (other) {
    const hint = `Give one id: ${matches
      .slice(0, 10)
      .map(({ id }) => id)
      .join(", ")}.`;
    throw new PawlError("ambiguous_id", `More than one rule matches "${idOrTool}".`, { hint });
  }
  const stored = await store.getDocument(NAMESPACE, rule.id);
  if (stored) await store.removeDocument(NAMESPACE, rule.id, stored.version);
  return rule;
}

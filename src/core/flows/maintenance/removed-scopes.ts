import { splitTag } from "../../domain/ledger/scopes.js";
import { scopeNamedIn } from "../../domain/ledger/seats.js";
import { nameOf } from "../../domain/render/holder-name.js";
import { explainRemoved } from "../../domain/render/scopes.js";
import { problemProse } from "../../domain/text/prose.js";
import type { Ports } from "../ports.js";

const TOPIC = "removed-";

/** No run releases the locks of a workflow that has been removed, so each of their holders has an issue. */
export async function reportRemovedScopes(s: Ports<"issues" | "ledger">): Promise<void> {
  const ledger = await s.ledger.current();
  const topics: string[] = [];
  for (const holder of Object.keys(ledger.lockRecords)) {
    const scope = scopeNamedIn(ledger, holder);
    if (!scope?.removed) continue;
    const { name } = splitTag(holder);
    const topic = `${TOPIC}${scope.tag}-${encodeURIComponent(name)}`;
    const title = `${nameOf(name).replaceAll("`", "")} holds locks of a workflow that has been removed`;
    await s.issues.keep(topic, { title, body: problemProse(explainRemoved(scope)) });
    topics.push(topic);
  }
  for (const { number, marker, open } of await s.issues.list())
    if (open && marker.startsWith(TOPIC) && !topics.includes(marker)) await s.issues.setState(number, "closed");
}

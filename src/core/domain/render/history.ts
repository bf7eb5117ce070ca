// The rows of `planlock history`, as text, as JSON and as the cells of a CSV file.
import type { Row } from "../ledger/history.js";
import { isOutput, type ObjectChange } from "../plan/inventory.js";
import { describeNeeds } from "../text/advice.js";
import { oneLine } from "../text/markdown.js";
import { shortCommit } from "../text/prose.js";
import { quote } from "../text/quoting.js";
import { KEY_IS_GONE } from "./state-writes.js";

const DOUBTS = {
  unread:
    "planlock could not read the state when this apply ended, so it cannot tell whether the apply made every change that was found afterwards.",
  partly: KEY_IS_GONE,
};

function noteOf({ doubt, changes, refreshOnly }: Row): string | undefined {
  if (doubt) return DOUBTS[doubt];
  if (refreshOnly) return "This apply changed no object. It wrote to the state what had changed in the cloud.";
  return changes ? undefined : "The version of planlock that made this apply recorded no addresses.";
}

/** These names are users' data, and every row has all of them. */
export function rowAsData(row: Row) {
  const {
    at,
    since = null,
    stack,
    outcome,
    pulls,
    commit = null,
    base = null,
    heads = null,
    by = null,
    approvers,
    exception = null,
    rule,
    plan = null,
    run,
    changes,
  } = row;
  return {
    ...{
      at,
      since,
      stack,
      workflow: row.scope ?? null,
      outcome,
      pull: pulls.at(-1) ?? null,
      pulls,
      commit,
      base,
      heads,
      by,
      approvers,
      exception,
    },
    rule: rule ? { kind: rule.kind, needs: describeNeeds(rule.needs) || "no approval", commit: rule.commit } : null,
    ...{ plan, run },
    changes: changes?.filter((change) => !isOutput(change)) ?? [],
    outputs: changes?.filter(isOutput).map(({ address }) => address.slice("output.".length)) ?? [],
    note: noteOf(row) ?? null,
  };
}

const describeChange = ({ action, address, movedFrom, unsure }: ObjectChange): string =>
  `${action} ${address}${movedFrom ? ` (from ${movedFrom})` : ""}${unsure ? " (not confirmed)" : ""}`;

export const COLUMNS = [
  "at",
  "since",
  "stack",
  "workflow",
  "outcome",
  "pull",
  "commit",
  "base",
  "by",
  "approvers",
  "exception",
  "rule",
  "plan",
  "run",
  "changes",
  "note",
];

export function rowAsCells(row: Row): Record<string, unknown> {
  const data = rowAsData(row);
  return {
    ...data,
    approvers: data.approvers.join(" "),
    rule: data.rule && `${data.rule.kind}: ${data.rule.needs}, at ${data.rule.commit}`,
    changes: row.changes?.map(describeChange).join("; "),
  };
}

const second = (time: string): string => `${time.slice(0, 19)}Z`;

export function describeRow(row: Row): string {
  const { at, since, stack, outcome, pulls, commit, base, by, approvers, exception, rule, run, changes = [] } = row;
  const facts = [
    outcome === "outside planlock" ? "written outside planlock" : outcome,
    since && by === undefined && `some time after ${second(since)}`,
    pulls.map((pull) => `#${pull}`).join(" "),
    commit && `commit ${shortCommit(commit)}${base ? ` merged into ${shortCommit(base)}` : ""}`,
    by !== undefined && `by ${by}`,
    by !== undefined && (approvers.length > 0 ? `approved by ${approvers.join(" and ")}` : "no approval"),
    rule && rule.needs.length > 0 && `needed ${describeNeeds(rule.needs)}`,
    exception && quote(exception),
    `${since && by === undefined ? "found in " : ""}run ${run}`,
  ];
  const lines = [...changes.map(describeChange), noteOf(row) ?? []].flat();
  // An instance's key is a user's text, and a terminal obeys control characters.
  return [
    `${second(at)} ${quote(stack)}${row.scope ? ` (${row.scope})` : ""}: ${facts.filter(Boolean).join(", ")}`,
    ...lines.map((line) => `    ${line}`),
  ]
    .map((line) => `${oneLine(line)}\n`)
    .join("");
}

import type { Gate } from "../../adapters/github/checks.js";
import type { Publication } from "../../domain/ledger/events.js";
import { pullOf } from "../../domain/ledger/holder.js";
import type { StoredFile } from "../../domain/ledger/references.js";
import { isMergeUnapplied } from "../../domain/ledger/stack-status.js";
import { digestOfView, type ChangeView } from "../../domain/ledger/view.js";
import type { Fingerprint } from "../../domain/plan/fingerprint.js";
import { parseResult, type StackResult } from "../../domain/plan/results.js";
import { COMMENT_BYTES, renderComment, type Page } from "../../domain/render/comment.js";
import { titleOf } from "../../domain/render/outbox.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import { gateName, gateStateOf, verdictOf } from "../../domain/rules/gate.js";
import type { Services } from "../ports.js";
import { noteFor, noteIn, withNote } from "../stacks/notes.js";
import { issueOf, topicOf, unlessIssuesOff } from "./threads.js";

export async function resultAt(s: Services, stored: StoredFile): Promise<StackResult | undefined> {
  const retrieved = await s.artifacts.retrieve(stored);
  return retrieved.kind === "found" ? parseResult(retrieved.data.toString()) : undefined;
}

export const fingerprintAt = async (s: Services, stored: StoredFile): Promise<Fingerprint | undefined> =>
  (await resultAt(s, stored))?.report?.fingerprint;

export async function pageOf(s: Services, view: ChangeView): Promise<Page> {
  const results = new Map<string, StackResult>();
  for (const { entry } of view.stacks) {
    const result = entry.plan && (await resultAt(s, entry.plan.report));
    if (result) results.set(entry.name, result);
  }
  return { view, results, runUrl: s.runUrl, note: noteFor(s, view) };
}

function gateOf(s: Services, view: ChangeView): Gate {
  const verdict = verdictOf(view);
  return {
    name: gateName(view.baseRef, s.defaultBranch),
    commit: view.head,
    state: gateStateOf(verdict),
    description: explainVerdict(verdict, view).cause.replaceAll("`", ""),
    url: s.runUrl(s.job.run),
  };
}

export interface Publishing {
  /** Reads the gate before writing it. */
  sparingly?: boolean;
  /** Runs after the comment, before a green gate. */
  more?: () => Promise<void>;
}

/** Makes a pull request's gate and comment match its view. Returns what the ledger has yet to hear was published. */
export async function publish(
  s: Services,
  view: ChangeView,
  { sparingly, more }: Publishing = {},
): Promise<Publication | undefined> {
  const thread = pullOf(view.holder);
  if (thread === undefined) return publishOnIssue(s, view);
  const gate = gateOf(s, view);
  const setGate = async () => {
    // A merged commit keeps the gate that it was merged with.
    if (view.state !== "merged" && !(sparingly && (await s.checks.showsGate(gate)))) await s.checks.setGate(gate);
  };
  // Whichever step fails, the gate is left shut.
  if (gate.state !== "success") await setGate();
  const fingerprints = await showComment(s, thread, view);
  const at = s.now();
  await more?.();
  if (gate.state === "success") await setGate();

  const closed = view.state !== "open";
  const isNew = view.stacks.some(
    ({ entry: { shown } }) => shown && fingerprints.includes(shown.fingerprint) && !(shown.since && view.diff.since),
  );
  const settledDiff =
    !view.diff.since &&
    view.stacks.length > 0 &&
    !closed &&
    (view.mode === "train" || (s.rules.automerge.enabled && gate.state === "success"));
  const forgettable = closed && view.held.length === 0 && !isMergeUnapplied(view);
  return isNew || settledDiff || forgettable
    ? { holder: view.holder, head: view.head, fingerprints, closed, at }
    : undefined;
}

/** A holder that is no pull request has an issue while something is outstanding, and is otherwise not seen. */
async function publishOnIssue(s: Services, view: ChangeView): Promise<Publication | undefined> {
  const { holder, head, state, outstanding } = view;
  const closed = state !== "open";
  if (outstanding) {
    const text = { title: titleOf(view), body: renderComment(await pageOf(s, view), COMMENT_BYTES) };
    const issue = closed ? await issueOf(s, holder) : undefined;
    if (!closed) await s.issues.keep(topicOf(holder), text).catch(unlessIssuesOff);
    if (issue?.open) {
      await s.issues.rewrite(issue.number, issue.marker, text);
      await s.issues.setState(issue.number, "closed");
    }
  }
  return closed && view.held.length === 0 ? { holder, head, fingerprints: [], closed, at: s.now() } : undefined;
}

/** Returns the fingerprints of the plans whose diffs the comment now has. */
async function showComment(s: Services, thread: number, view: ChangeView): Promise<string[]> {
  const shown = await s.comments.planShown(thread);
  const note = noteFor(s, view) ?? noteIn(shown);
  const looks = withNote(digestOfView(view).slice(0, 16), note);
  const fingerprintsIf = (isShown: (name: string) => boolean) =>
    view.stacks.flatMap(({ entry }) => (isShown(entry.name) ? (entry.plan?.fingerprint ?? []) : []));
  if (shown === looks) return fingerprintsIf(() => true);
  // A pull request that touches no infrastructure gets its gate and no comment.
  if (shown === undefined && view.stacks.length === 0 && !view.problem && !view.clash && !note) return [];

  const page = { ...(await pageOf(s, view)), note };
  const whole = view.stacks.every(({ entry }) => !entry.plan || page.results.has(entry.name));
  await s.comments.showPlan(thread, whole ? looks : withNote("partial", note), renderComment(page, COMMENT_BYTES));
  return fingerprintsIf((name) => page.results.has(name));
}

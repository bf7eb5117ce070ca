import type { Gate } from "../../adapters/github/checks.js";
import { ThreadClosed } from "../../adapters/github/comments.js";
import { allDone } from "../../domain/all-done.js";
import { digestOf, isSameData } from "../../domain/digest.js";
import { hasIssue, problemOf } from "../../domain/ledger/change.js";
import type { Publication } from "../../domain/ledger/events.js";
import { numberOf } from "../../domain/ledger/holder.js";
import { shownTagOf } from "../../domain/ledger/scopes.js";
import { isMergeUnapplied } from "../../domain/ledger/stack-status.js";
import { digestOfView, type ChangeView, type PullView } from "../../domain/ledger/view.js";
import type { Problem } from "../../domain/problem.js";
import { COMMENT_BYTES, renderComment, withNewPlace } from "../../domain/render/comment.js";
import { titleOf } from "../../domain/render/outbox.js";
import { describeGate } from "../../domain/render/shared-gate.js";
import { gateName, gateStateOf, verdictOf } from "../../domain/rules/gate.js";
import { hasNothingToDestroy } from "../../domain/rules/sandbox.js";
import { sharedGateOf } from "../../domain/rules/shared-gate.js";
import { sentence } from "../../domain/text/prose.js";
import type { Ports } from "../ports.js";
import { markerValue, noteFor, noteIn } from "../stacks/notes.js";
import { pageOf } from "./reports.js";
import { oweTallies, talliesFor } from "./tallies.js";
import { issueOf, topicOf, unlessIssuesOff } from "./threads.js";

/** In a comment's marker: a report could not be read, so the comment is made anew each time. */
const PARTIAL = "partial";

function gateOf(s: Ports<"defaultBranch" | "links">, view: ChangeView): Gate {
  return {
    name: gateName(view.baseRef, s.defaultBranch),
    commit: view.head,
    state: sharedGateOf(view).state,
    description: describeGate(view).replaceAll("`", ""),
    url: s.links.log,
  };
}

/** Takes a green gate back until the next run publishes it. */
export async function withholdGate(
  s: Ports<"checks" | "defaultBranch" | "links">,
  view: ChangeView,
  why: Problem,
): Promise<void> {
  const gate = gateOf(s, view);
  if (view.kind === "pull-request" && gate.state === "success")
    await s.checks.setGate({ ...gate, state: "pending", description: sentence(why).replaceAll("`", "") });
}

/** The gate is the only place left in which to say that a plan cannot be shown. */
export async function showClosedThread(
  s: Ports<"checks" | "defaultBranch" | "links">,
  view: ChangeView,
  { problem }: ThreadClosed,
): Promise<void> {
  await s.checks.setGate({ ...gateOf(s, view), state: "error", description: sentence(problem).replaceAll("`", "") });
}

export interface Publishing {
  /** Reads the gate before writing it. */
  sparingly?: boolean;
  /** The gate that this run has just set. */
  gateSet?: Gate;
  /** Runs beside the comment, before a green gate. */
  more?: () => Promise<void>;
}

/** Returns the gate, if the view has one to set. */
export async function publishGate(
  s: Ports<"checks" | "defaultBranch" | "links">,
  view: ChangeView,
  { sparingly, gateSet }: Publishing = {},
): Promise<Gate | undefined> {
  // A merged commit keeps the gate that it was merged with.
  if (view.kind !== "pull-request" || view.state === "merged" || view.gateSetter) return undefined;
  const gate = gateOf(s, view);
  const isSet = (gateSet && isSameData(gateSet, gate)) ?? (sparingly && (await s.checks.showsGate(gate)));
  if (!isSet) await s.checks.setGate(gate);
  return gate;
}

/** Whether approvals wait for a pull request's comment, since it has a plan that nobody has been shown. */
export const hasUnshownPlan = ({ state, stacks }: ChangeView): boolean =>
  state === "open" &&
  stacks.some(({ record: { plan, shown } }) => plan?.outcome === "changes" && shown && !shown.since);

/**
 * Makes a change's gate and comment, or its issue, match its view. Returns the publication, if the ledger has yet to
 * record it.
 */
export async function publish(
  s: Ports<
    | "artifacts"
    | "checks"
    | "comments"
    | "defaultBranch"
    | "issues"
    | "links"
    | "log"
    | "notes"
    | "now"
    | "rules"
    | "scrubber"
    | "token"
  >,
  view: ChangeView,
  options: Publishing = {},
): Promise<Publication | undefined> {
  if (view.kind !== "pull-request") return publishOnIssue(s, view);
  const isGreen = sharedGateOf(view).state === "success";
  const comment = async () => {
    const fingerprints = await showComment(s, numberOf(view.holder), view).catch((error: unknown): string[] => {
      if (!(error instanceof ThreadClosed) || hasUnshownPlan(view)) throw error;
      s.log.warn(error.message);
      return [];
    });
    return { fingerprints, at: s.now() };
  };
  // A green gate comes last, so that a failure at any step leaves the gate shut.
  const [, { fingerprints, at }] = await allDone(isGreen || publishGate(s, view, options), comment(), options.more?.());
  if (isGreen) await publishGate(s, view, options);

  const closed = view.state !== "open";
  const isNew = view.stacks.some(
    ({ record: { shown } }) => shown && fingerprints.includes(shown.fingerprint) && !(shown.since && view.diff.since),
  );
  // A train and automerge need an approval of the diff itself, even where no plan has changes.
  const showsDiff =
    !view.diff.since &&
    view.stacks.length > 0 &&
    !closed &&
    (view.mode === "train" || (s.rules.automerge.enabled && gateStateOf(verdictOf(view)) === "success"));
  const forgettable = closed && view.held.length === 0 && !isMergeUnapplied(view);
  return isNew || showsDiff || forgettable
    ? { holder: view.holder, head: view.head, fingerprints, closed, at }
    : undefined;
}

/**
 * A holder that is no pull request has an issue while something is outstanding, and is otherwise not shown anywhere.
 */
async function publishOnIssue(
  s: Ports<"artifacts" | "issues" | "links" | "notes" | "now" | "scrubber">,
  view: ChangeView,
): Promise<Publication | undefined> {
  const { holder, head, state } = view;
  const closed = state !== "open";
  if (hasIssue(view) && view.outstanding) {
    const text = { title: titleOf(view), body: renderComment(await pageOf(s, view), COMMENT_BYTES) };
    const isOver = closed || hasNothingToDestroy(view);
    const issue = isOver ? await issueOf(s, holder) : undefined;
    const kept = isOver ? undefined : await s.issues.keep(topicOf(holder), text).catch(unlessIssuesOff);
    if (kept && view.kind === "run" && !view.issue)
      return { holder, head, fingerprints: [], closed, issue: kept, at: s.now() };
    if (issue?.open) {
      await s.issues.rewrite(issue.number, issue.marker, text);
      await s.issues.setState(issue.number, "closed");
    }
  }
  return closed && view.held.length === 0 ? { holder, head, fingerprints: [], closed, at: s.now() } : undefined;
}

/** Returns the fingerprints of the plans whose diffs the comment now has. */
async function showComment(
  s: Ports<"artifacts" | "comments" | "issues" | "links" | "notes" | "scrubber" | "token">,
  thread: number,
  view: PullView,
): Promise<string[]> {
  const tag = shownTagOf(view.shared?.own);
  const shown = await s.comments.planShown(thread, tag);
  const note = noteFor(s, view) ?? noteIn(shown);
  const isDue = view.state === "open" ? view.mode === "after-merge" : isMergeUnapplied(view);
  const outstandingIn = s.token.readsIssues ? view.outstandingIn : undefined;
  const issue = outstandingIn === undefined ? undefined : (await issueOf(s, outstandingIn))?.number;
  const digest = issue ? digestOf([digestOfView(view), issue]) : digestOfView(view);
  const marker = markerValue(digest.slice(0, 16), note, isDue);
  const fingerprintsIf = (isShown: (name: string) => boolean) =>
    view.stacks.flatMap(({ record }) => (isShown(record.name) ? (record.plan?.fingerprint ?? []) : []));
  if (shown === marker && !talliesFor(s, view)?.isOwed) return fingerprintsIf(() => true);
  // A pull request that touches no infrastructure gets its gate and no comment.
  if (shown === undefined && view.stacks.length === 0 && !problemOf(view) && !note) return [];

  const keepsItsPreviews = shown !== undefined && !shown.startsWith(PARTIAL) && noteIn(shown) === note;
  const moved = keepsItsPreviews && withNewPlace(view, (await s.comments.planText(thread, tag)) ?? "");
  if (moved) {
    await s.comments.showPlan(thread, marker, moved, tag);
    return fingerprintsIf(() => true);
  }

  const page = { ...(await pageOf(s, view)), note, issue };
  const whole = view.stacks.every(({ record }) => !record.plan || page.results.has(record.name));
  const looks = whole ? marker : markerValue(PARTIAL, note, isDue);
  await s.comments.showPlan(thread, looks, renderComment(page, COMMENT_BYTES), tag);
  oweTallies(s, view, false);
  return fingerprintsIf((name) => page.results.has(name));
}

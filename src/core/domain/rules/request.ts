import * as z from "zod";
import { UserError } from "../user-error.js";
import { commandBelow, COMMANDS, openingOf, readCommand, type Command } from "./commands.js";

/** The account behind a dispatch that planlock sent. Only a token with `actions: write` can act as this account. */
export const WAKER = "github-actions[bot]";

const pull = z.number().int().positive();
const Commit = z.string().regex(/^[0-9a-f]{40,64}$/);

/** The head and base that an earlier step worked on, so that later steps work on the same tree. */
const pinned = z.object({ head: Commit, base: Commit }).optional();

/** Set by `actions/discover`, and filled in by `actions/lock-acquire` for the jobs that follow. */
const split = z
  .object({
    maxJobs: z.number(),
    ticket: z.string().optional(),
    locking: z.enum(["take", "keep"]).optional(),
    /** The artifact of this run that holds the reports of upstream stacks, for the forecasts of the plan jobs. */
    reports: z.number().optional(),
    /** No stack needs a plan job, so `actions/lock-release` does what `actions/report` would. */
    nothingToPlan: z.boolean().optional(),
    /** A merge group's base, and its pull requests. */
    group: z.object({ base: Commit, pulls: z.array(pull) }).optional(),
  })
  .optional();
export type Split = NonNullable<z.infer<typeof split>>;

/** What the event of a merge says of its pull request. A merge is final, so this holds however old the event is. */
const MergeNews = z.object({
  head: Commit,
  baseRef: z.string(),
  mergeCommit: Commit,
  mergedBy: z.string(),
  closedAt: z.number(),
});
export type MergeNews = z.infer<typeof MergeNews>;

/** What one run was asked to do. */
export const Request = z.discriminatedUnion("kind", [
  /** `head` is the event's. `pushed` is a head that `actor` is known to have pushed, and `before` the one that it replaced. */
  z.object({
    kind: z.literal("change"),
    split,
    actor: z.string(),
    pull,
    head: Commit.optional(),
    pushed: Commit.optional(),
    before: Commit.optional(),
    pinned,
  }),
  z.object({ kind: z.literal("close"), split, actor: z.string(), pull, merge: MergeNews.optional() }),
  z.object({
    kind: z.literal("push"),
    split,
    actor: z.string(),
    branch: z.string(),
    before: Commit.optional(),
    after: Commit.optional(),
  }),
  z.object({ kind: z.literal("merge-group"), split, actor: z.string(), branch: z.string(), head: Commit }),
  z.object({ kind: z.literal("sweep"), split, actor: z.string() }),
  z.object({
    kind: z.literal("command"),
    split,
    actor: z.string(),
    trigger: z.string(),
    text: z.string(),
    pull: pull.optional(),
    /** The pull request or issue on which to answer. */
    thread: pull.optional(),
    comment: z.number().optional(),
    /** When the command was given. */
    at: z.number().optional(),
    pinned,
  }),
  z.object({
    kind: z.literal("drift"),
    actor: z.string(),
    branch: z.string().optional(),
    query: z.string(),
    shard: z.object({ index: z.number(), of: z.number() }),
    refreshOnly: z.boolean(),
    /** The most issues to open. */
    cap: z.number(),
  }),
  z.object({ kind: z.literal("fork") }),
  z.object({ kind: z.literal("nothing"), why: z.string() }),
]);
export type Request = z.infer<typeof Request>;
export type Actionable = Extract<Request, { actor: string }>;
export type CommandRequest = Extract<Request, { kind: "command" }>;
export type PushRequest = Extract<Request, { kind: "push" }>;
export type GroupRequest = Extract<Request, { kind: "merge-group" }>;
/** An event or a command on a pull request. */
export type PullWork = Extract<Request, { kind: "change" | "command" }> & { pull: number };
export type DriftRequest = Extract<Request, { kind: "drift" }>;

const Repo = z.object({ id: z.number() }).nullish();

/** The parts of every webhook payload that planlock reads. */
const Payload = z.object({
  action: z.string().optional(),
  ref: z.string().optional(),
  before: z.string().optional(),
  after: z.string().optional(),
  deleted: z.boolean().optional(),
  changes: z.object({ base: z.unknown().optional() }).optional(),
  pull_request: z
    .object({
      number: pull,
      head: z.object({ sha: Commit, repo: Repo }),
      base: z.object({ repo: Repo, ref: z.string().optional() }),
      merged_at: z.string().nullish(),
      merged_by: z.object({ login: z.string() }).nullish(),
      merge_commit_sha: z.string().nullish(),
    })
    .optional(),
  merge_group: z.object({ head_sha: Commit, base_ref: z.string() }).optional(),
  issue: z.object({ number: pull, pull_request: z.unknown().optional() }).optional(),
  comment: z
    .object({
      id: z.number(),
      body: z.string(),
      created_at: z.string().optional(),
      user: z.object({ type: z.string() }).nullable(),
    })
    .optional(),
  inputs: z
    .object({ command: z.string().nullish(), "pull-request": z.union([z.string(), z.number()]).nullish() })
    .nullish(),
});
type Payload = z.infer<typeof Payload>;

const nothing = (why: string): Request => ({ kind: "nothing", why });

export function requestFrom(event: string, json: unknown, actor: string): Request {
  const payload = Payload.parse(json);
  switch (event) {
    case "pull_request":
    case "pull_request_target":
      return fromPullRequest(payload, actor);
    case "issue_comment":
      return fromComment(payload, actor);
    case "workflow_dispatch":
      // With an App's token in place of the job's, planlock's own dispatches come from that App.
      return fromDispatch(payload, actor.endsWith("[bot]") ? WAKER : actor);
    case "push": {
      const branch = /^refs\/heads\/(.+)/.exec(payload.ref ?? "")?.[1];
      // A new branch comes from a commit of zeros.
      const before = /[^0]/.test(payload.before ?? "") ? payload.before : undefined;
      return branch && !payload.deleted
        ? { kind: "push", actor, branch, before, after: payload.after }
        : nothing("No branch moved.");
    }
    case "merge_group": {
      const group = payload.action === "checks_requested" ? payload.merge_group : undefined;
      if (!group) return nothing("No merge group waits for checks.");
      return { kind: "merge-group", actor, branch: group.base_ref.replace(/^refs\/heads\//, ""), head: group.head_sha };
    }
    case "schedule":
      return { kind: "sweep", actor };
    default:
      return nothing(`planlock does not act on the ${event} event.`);
  }
}

function fromPullRequest({ action = "", before, changes, pull_request }: Payload, actor: string): Request {
  if (!pull_request) return nothing("The event names no pull request.");
  const { number: pull, head, base } = pull_request;
  const isFork = head.repo?.id !== base.repo?.id;
  if (action === "closed") {
    if (isFork) return nothing("A fork's run can write nothing, so the next push or sweep records the close.");
    const { merged_at, merged_by, merge_commit_sha: mergeCommit } = pull_request;
    const news = { head: head.sha, baseRef: base.ref, mergeCommit, mergedBy: merged_by?.login ?? actor };
    return {
      kind: "close",
      actor,
      pull,
      merge: MergeNews.safeParse({ ...news, closedAt: Date.parse(merged_at ?? "") }).data,
    };
  }
  const hasNewDiff = action === "opened" || action === "synchronize" || (action === "edited" && changes?.base);
  if (!hasNewDiff && !["reopened", "ready_for_review", "converted_to_draft"].includes(action))
    return nothing("This change to the pull request affects no plan.");
  if (isFork) return { kind: "fork" };
  return { kind: "change", actor, pull, head: head.sha, ...(hasNewDiff ? { pushed: head.sha, before } : {}) };
}

function fromComment({ action, issue, comment }: Payload, actor: string): Request {
  // An edit must not run a command again, nor may a bot's echo of one.
  if (action !== "created" || !issue || !comment || comment.user?.type !== "User")
    return nothing("This is no person's new comment.");
  const { trigger, rest } = openingOf(comment.body);
  // Other trigger words are in the configuration, which is fetched only for what could be a command.
  // Whoever types "atlantis" means planlock, and is told what to use for a command that it lacks.
  const couldBe =
    trigger === "planlock" || trigger === "atlantis"
      ? readCommand(rest).kind !== "prose"
      : Object.hasOwn(COMMANDS, openingOf(rest).trigger);
  if (!couldBe) return nothing("The comment is not a command.");
  const text = [rest, commandBelow(comment.body) ?? []].flat().join("\n");
  const at = comment.created_at === undefined ? undefined : Date.parse(comment.created_at);
  const pull = issue.pull_request ? issue.number : undefined;
  return { kind: "command", actor, trigger, text, pull, thread: issue.number, comment: comment.id, at };
}

function fromDispatch({ inputs }: Payload, actor: string): Request {
  const number = String(inputs?.["pull-request"] ?? "")
    .trim()
    .replace(/^#/, "");
  if (!/^([1-9]\d{0,9})?$/.test(number))
    throw new UserError("The `pull-request` input is not a number.", "Give a number such as `12`, or leave it empty.");
  const typed = inputs?.command?.trim() ?? "";
  const { trigger, rest } = openingOf(typed);
  const pull = number ? Number(number) : undefined;
  return {
    kind: "command",
    actor,
    trigger: "planlock",
    // An input is no comment, so none of its lines is prose.
    text: (trigger === "planlock" && !/[\r\n]/.test(typed) ? rest : typed.replace(/^\/?planlock\s+/i, "")) || "plan",
    pull,
    thread: pull,
  };
}

/** A command, and the request that carried it. */
export interface GivenCommand {
  request: CommandRequest;
  command: Command;
}

/** The pull request that a request is about, if any. */
export const pullIn = (request: Request): number | undefined => ("pull" in request ? request.pull : undefined);

/** The default branch when the event happened. */
export const defaultBranchIn = (payload: unknown): string | undefined =>
  z.object({ repository: z.object({ default_branch: z.string() }) }).safeParse(payload).data?.repository.default_branch;

/** The pull request that a request is sure to read at once, if there is one. */
export function pullReadBy(request: Request): number | undefined {
  const reading = request.kind === "command" ? readCommand(request.text) : undefined;
  const isPlanOrApply = reading?.kind === "command" && ["plan", "apply"].includes(reading.command.name);
  return !reading || isPlanOrApply ? pullIn(request) : undefined;
}

/** Set where the request came from `actions/discover`, and the work is shared among the jobs of a run. */
export const splitOf = (request: Request): Split | undefined => ("split" in request ? request.split : undefined);

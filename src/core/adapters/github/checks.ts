import type { Annotation } from "../../domain/plan/annotations.js";
import type { GateState } from "../../domain/rules/gate.js";
import type { ReportedCheck } from "../../domain/rules/other-checks.js";
import { fitBytes } from "../../domain/text/markdown.js";
import { undefinedIfCommitIsGone, type Client } from "./client.js";

export interface Gate {
  name: string;
  commit: string;
  state: GateState | "error";
  description: string;
  url: string;
}

export interface PlanCheck {
  commit: string;
  conclusion: "success" | "neutral" | "failure";
  title: string;
  summary: string;
  annotations: Annotation[];
}

/** GitHub accepts this many annotations in one request. The pull request's comment has the rest. */
const MOST_ANNOTATIONS = 50;
const STATUSES = {
  ...{ field: "object", argument: "oid", type: "GitObjectID!" },
  selection: "... on Commit { status { contexts { context state description } } }",
};

interface Status {
  context: string;
  state: string;
  description: string | null;
}

/** What shows beside a commit: the gate, and the `planlock/plan` check run. A commit that is gone shows neither. */
export class Checks {
  /** The statuses that `lookAhead` has read, by commit. Each commit's are used once. */
  private ahead = new Map<string, { status: { contexts: Status[] } | null }>();

  constructor(private readonly client: Client) {}

  /** Reads many commits' statuses at once, for `showsGate` and `hasPassed`. */
  async lookAhead(commits: string[]): Promise<void> {
    this.ahead = await this.client.readMany(STATUSES, commits.length > 1 ? commits : []);
  }

  async setGate(gate: Gate): Promise<void> {
    const { octokit, repo } = this.client;
    const { name: context, commit: sha, state, url: target_url } = gate;
    this.ahead.delete(sha);
    await this.client.needing("statuses: write", () =>
      octokit.rest.repos
        .createCommitStatus({
          ...repo,
          sha,
          context,
          state,
          target_url,
          description: this.describe(gate),
        })
        .catch(undefinedIfCommitIsGone),
    );
  }

  /** Whether the commit already shows this gate. GitHub allows 1,000 statuses of one name, so a sweep checks first. */
  async showsGate(gate: Gate): Promise<boolean> {
    const shown = await this.statusOf(gate.name, gate.commit);
    return shown?.state.toLowerCase() === gate.state && shown.description === this.describe(gate);
  }

  async hasPassed(gate: string, commit: string): Promise<boolean> {
    return (await this.statusOf(gate, commit))?.state.toLowerCase() === "success";
  }

  async showPlan({ commit: head_sha, conclusion, title, summary, annotations }: PlanCheck): Promise<void> {
    const { octokit, repo, scrubber } = this.client;
    const output = {
      title: fitBytes(scrubber.scrubOutgoing(title), 255),
      summary: scrubber.scrubOutgoing(summary),
      annotations: annotations.slice(0, MOST_ANNOTATIONS).map(({ path, line, level, title, message }) => ({
        path,
        start_line: line,
        end_line: line,
        annotation_level: level,
        title: fitBytes(scrubber.scrubOutgoing(title), 255),
        message: scrubber.scrubOutgoing(message),
      })),
    };
    await this.client.needing("checks: write", () =>
      octokit.rest.checks
        .create({ ...repo, name: "planlock/plan", head_sha, status: "completed", conclusion, output })
        .catch(undefinedIfCommitIsGone),
    );
  }

  /** The commit's statuses and check runs. */
  async on(ref: string): Promise<ReportedCheck[]> {
    const { octokit, repo } = this.client;
    const query = { ...repo, ref, per_page: 100 };
    const [statuses, runs] = await Promise.all([
      this.client.needing("statuses: write", () =>
        octokit.paginate(octokit.rest.repos.listCommitStatusesForRef, query),
      ),
      this.client.needing("checks: write", () => octokit.paginate(octokit.rest.checks.listForRef, query)),
    ]);
    // Statuses come newest first, superseded ones included.
    const latest = new Map(statuses.toReversed().map((status) => [status.context.toLowerCase(), status]));
    // Jobs are matched by URL, not by check suite: another workflow's check run can land in this workflow's suite.
    const runOf = (url: string | null) => Number(/\/actions\/runs\/(\d+)\/job\//.exec(url ?? "")?.[1]) || undefined;
    return [
      ...[...latest.values()].map(({ context, state }) => ({
        name: context,
        conclusion: state === "pending" ? null : state,
      })),
      ...runs.map(({ name, conclusion, details_url }) => ({ name, conclusion, run: runOf(details_url) })),
    ];
  }

  private async statusOf(name: string, commit: string): Promise<Status | undefined> {
    const early = this.ahead.get(commit);
    this.ahead.delete(commit);
    const statuses = early ? early.status?.contexts : await this.statusesOf(commit);
    return statuses?.find(({ context }) => context.toLowerCase() === name.toLowerCase());
  }

  private async statusesOf(ref: string): Promise<Status[] | undefined> {
    const { octokit, repo } = this.client;
    const reply = await this.client.needing("statuses: write", () =>
      octokit.rest.repos.getCombinedStatusForRef({ ...repo, ref, per_page: 100 }).catch(undefinedIfCommitIsGone),
    );
    return reply?.data.statuses;
  }

  private describe({ description }: Gate): string {
    return shortLine(this.client.scrubber.scrubOutgoing(description));
  }
}

/** GitHub limits a status's description to 140 characters, and refuses characters of four bytes. */
export const shortLine = (text: string): string =>
  fitBytes(text.replace(/\s+/g, " ").replace(/[\u{10000}-\u{10FFFF}]/gu, "?"), 140);

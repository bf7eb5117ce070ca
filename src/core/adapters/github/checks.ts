import type { Annotation } from "../../domain/plan/annotations.js";
import type { GateState } from "../../domain/rules/gate.js";
import type { OtherCheck } from "../../domain/rules/requirements.js";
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
const PASSED = ["success", "neutral", "skipped"];

/** What shows beside a commit: the gate, and the `planlock/plan` check run. A commit that is gone shows neither. */
export class Checks {
  constructor(private readonly client: Client) {}

  async setGate(gate: Gate): Promise<void> {
    const { octokit, repo } = this.client;
    const { name: context, commit: sha, state, url: target_url } = gate;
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
    return shown?.state === gate.state && shown.description === this.describe(gate);
  }

  async hasPassed(gate: string, commit: string): Promise<boolean> {
    return (await this.statusOf(gate, commit))?.state === "success";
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

  /** The commit's statuses and check runs, without planlock's own and without the jobs of `ignoredRuns`. */
  async others(ref: string, ignoredRuns: number[]): Promise<OtherCheck[]> {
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
    const isIgnored = (url: string | null) => ignoredRuns.some((run) => url?.includes(`/actions/runs/${run}/job/`));
    const all = [
      ...[...latest.values()].map(({ context, state }) => asCheck(context, state === "pending" ? null : state)),
      ...runs
        .filter(({ details_url }) => !isIgnored(details_url))
        .map(({ name, conclusion }) => asCheck(name, conclusion)),
    ];
    return all.filter(({ name }) => !/^planlock\/(plan$|gate($|\/))/i.test(name));
  }

  private async statusOf(name: string, ref: string) {
    const { octokit, repo } = this.client;
    const reply = await this.client.needing("statuses: write", () =>
      octokit.rest.repos.getCombinedStatusForRef({ ...repo, ref, per_page: 100 }).catch(undefinedIfCommitIsGone),
    );
    return reply?.data.statuses.find(({ context }) => context.toLowerCase() === name.toLowerCase());
  }

  private describe({ description }: Gate): string {
    return shortLine(this.client.scrubber.scrubOutgoing(description));
  }
}

const asCheck = (name: string, conclusion: string | null): OtherCheck => ({
  name,
  state: conclusion === null ? "pending" : PASSED.includes(conclusion) ? "passed" : "failed",
});

/** GitHub limits a status's description to 140 characters, and refuses characters of four bytes. */
export const shortLine = (text: string): string =>
  fitBytes(text.replace(/\s+/g, " ").replace(/[\u{10000}-\u{10FFFF}]/gu, "?"), 140);

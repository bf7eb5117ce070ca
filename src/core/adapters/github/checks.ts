import { fitBytes } from "../../domain/render/markdown.js";
import type { GateState } from "../../domain/rules/gate.js";
import type { Client } from "./client.js";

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
}

/** What shows beside a commit: the gate, and the `planlock/plan` check run. */
export class Checks {
  constructor(private readonly client: Client) {}

  async setGate(gate: Gate): Promise<void> {
    const { octokit, repo } = this.client;
    const { name: context, commit: sha, state, url: target_url } = gate;
    await this.client.needing("statuses: write", () =>
      octokit.rest.repos.createCommitStatus({
        ...repo,
        sha,
        context,
        state,
        target_url,
        description: this.describe(gate),
      }),
    );
  }

  /** A commit takes 1,000 statuses of one name, so a sweep looks before it writes. */
  async showsGate(gate: Gate): Promise<boolean> {
    const { octokit, repo } = this.client;
    const { data } = await this.client.needing("statuses: write", () =>
      octokit.rest.repos.getCombinedStatusForRef({ ...repo, ref: gate.commit, per_page: 100 }),
    );
    const shown = data.statuses.find(({ context }) => context.toLowerCase() === gate.name.toLowerCase());
    return shown?.state === gate.state && shown.description === this.describe(gate);
  }

  async showPlan({ commit: head_sha, conclusion, title, summary }: PlanCheck): Promise<void> {
    const { octokit, repo, scrubber } = this.client;
    const output = { title: fitBytes(scrubber.scrub(title), 255), summary: scrubber.scrub(summary) };
    await this.client.needing("checks: write", () =>
      octokit.rest.checks.create({ ...repo, name: "planlock/plan", head_sha, status: "completed", conclusion, output }),
    );
  }

  private describe({ description }: Gate): string {
    return shortLine(this.client.scrubber.scrub(description));
  }
}

/** Descriptions of statuses take 140 characters, none of them of four bytes. */
export const shortLine = (text: string): string =>
  fitBytes(text.replace(/\s+/g, " ").replace(/[\u{10000}-\u{10FFFF}]/gu, "?"), 140);

// `planlock history` on a ledger of 2,000 commits, and on one of 20,000.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { range, run, sideBySide, timed } from "./measure.js";

const [STACKS, CHANGES] = [50, 10];
/** The commits that one pull request gives the ledger. */
const LIFE = ["observed", "planned", "settled", "claimed", "settled", "finished", "settled", "closed"];

function messageOf(index) {
  const [pull, event] = [Math.floor(index / LIFE.length) + 1, LIFE[index % LIFE.length]];
  const commit = String(pull).padStart(40, "a");
  const stack = `stack-${pull % STACKS}`;
  const line = {
    stack,
    holder: `#${pull}`,
    pull,
    commit,
    plan: "0123abcd",
    approvers: ["tomas"],
    inputs: String(pull),
  };
  const apply = {
    ...{ code: { commit, base: commit }, rule: { kind: "reviews", commit }, pulls: [pull] },
    selectable: { dir: stack, workspace: "default", tags: [] },
    changes: range(CHANGES).map((each) => ({ address: `aws_sqs_queue.jobs[${each}]`, action: "update" })),
  };
  const lines = {
    planned: { ...line, what: "plan: changes" },
    claimed: { ...line, what: "apply started", claim: commit, apply },
    finished: { ...line, what: "applied", claim: commit },
  };
  const merge = event === "closed" ? { commit, inputs: { [stack]: line.inputs } } : undefined;
  const at = new Date(Date.UTC(2026, 0, 1, 0, index)).toISOString();
  return `${event}\n\n${JSON.stringify({ format: 1, at, event, by: "mira", run: index, pull, stacks: [lines[event] ?? []].flat(), merge })}\n`;
}

/** Returns a clone whose `origin` has the ledger. */
async function cloneWithLedger(dir, commits) {
  const [origin, clone] = [join(dir, "origin"), join(dir, "clone")];
  mkdirSync(origin, { recursive: true });
  await run("git", ["init", "--quiet", "--bare", "--initial-branch=main"], origin);
  await run("git", ["config", "uploadpack.allowFilter", "true"], origin);
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commit = (ref, message, state) =>
    `commit ${ref}\ncommitter bench <bench@example.com> 0 +0000\n${data(message)}M 100644 inline state.json\n${data(state)}`;
  const ledger = range(commits).map((index) =>
    commit("refs/planlock/ledger", messageOf(index), `{"sequence":${index}}`),
  );
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: origin,
    input: [commit("refs/heads/main", "Begin", "{}"), ...ledger].join(""),
  });
  await run("git", ["clone", "--quiet", `file://${origin}`, clone], dir);
  return clone;
}

export async function prepare({ dir, planlock }) {
  async function listing(commits) {
    const clone = await cloneWithLedger(join(dir, `history-${commits}`), commits);
    return async () => {
      const { stdout, seconds } = await timed(() => run(process.execPath, [planlock, "history", "--json"], clone));
      const rows = JSON.parse(stdout).filter(
        ({ outcome, base, changes }) => outcome === "applied" && !base && changes.length === CHANGES,
      );
      assert.equal(rows.length, commits / LIFE.length);
      return seconds;
    };
  }
  const sides = [await listing(2000), await listing(20_000)];
  return async (round) => {
    const [small, large] = await sideBySide(round, ...sides);
    return { historyGrowth: large / small, historySeconds: small, historyLargeSeconds: large };
  };
}

// The story, as a list of assumptions. Each `check` returns whether its claim holds and what it saw, or throws if it
// cannot tell. It runs only if the one that `after` names is confirmed, and leaves in `s` what later ones need.
import { api, ask, REMOTE, waitFor, wokenRuns } from "./github.js";
import { command, planlock } from "./planlock.js";
import { PROBE_ASSUMPTIONS } from "./probes.js";
import { inClone, LIVE, ourLockRecords, ourOpenIssues, pushBranches } from "./stage.js";
import { state, whileServingState } from "./state.js";

const { GITHUB_RUN_ID, GITHUB_RUN_ATTEMPT, RUNNER_NAME } = process.env;

const RACE_REF = `refs/${LIVE}/race`;

const ALLOW_PULLS =
  'Switch on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General, and run the check again.';

/** Pushes a child of `parent` as the ledger does. Returns `{ commit }`, or `{ refusal }` for one that is `expected`. */
async function append(parent, message, expected) {
  const commit = await inClone("commit-tree", "refs/default^{tree}", "-p", parent || "refs/default", "-m", message);
  try {
    await inClone("push", `--force-with-lease=${RACE_REF}:${parent}`, REMOTE, `${commit}:${RACE_REF}`);
    return { commit };
  } catch (error) {
    if (!expected.test(error.stderr)) throw error;
    return { refusal: error.stderr };
  }
}

/** A plan or an apply can fail for many reasons besides GitHub, so another result settles nothing. */
function expectResult(run, ...results) {
  if (!results.includes(run.result)) throw new Error(run.said);
}

const gateOf = async ({ base }, pull) =>
  (await api(`GET /commits/${pull.head.sha}/status`)).statuses.find(
    ({ context }) => context === `planlock/gate/${base.branch}`,
  )?.state;

const artifactsOf = async ({ id }) => (await api(`GET /actions/runs/${id}/artifacts`)).artifacts;

const checkDrift = ({ base }) =>
  whileServingState(() =>
    planlock("drift-check", "workflow_dispatch", {}, { branch: base.branch, "max-new-issues": 1 }),
  );

export const ASSUMPTIONS = [
  ...PROBE_ASSUMPTIONS,
  {
    claim: "The job's token has at least 1,000 requests an hour",
    async check() {
      const { ok, headers, said } = await ask("GET");
      const limit = headers.get("x-ratelimit-limit");
      if (!ok || !limit) throw new Error(`${said}, and no limit.`);
      return [Number(limit) >= 1000, `The limit is ${limit}.`];
    },
  },
  {
    claim: "A running job can be found in its run by its runner's name",
    async check() {
      const { jobs } = await api(`GET /actions/runs/${GITHUB_RUN_ID}/attempts/${GITHUB_RUN_ATTEMPT}/jobs`);
      const found = jobs.filter(({ runner_name, status }) => runner_name === RUNNER_NAME && status !== "completed");
      return [found.length === 1, `Running jobs on \`${RUNNER_NAME}\`: ${found.length}.`];
    },
  },
  {
    id: "ref",
    claim: "The job's token can push a ref that is neither a branch nor a tag, as the ledger is",
    async check(s) {
      const { commit, refusal } = await append("", "Start", /error: 403|GH013|hook declined|deny updating|refusing to/);
      s.tip = commit;
      return [!refusal, refusal ?? `The push to \`${RACE_REF}\` landed.`];
    },
  },
  {
    after: "ref",
    claim: "Of two racing pushes to that ref, only one lands",
    async check({ tip }) {
      const lost = /stale info|cannot lock ref|failed to update ref|incorrect old value/;
      let close = 0;
      for (let race = 1; race <= 20 && close < 3; race++) {
        const pushes = await Promise.all(["A", "B"].map((name) => append(tip, `${name}${race}`, lost)));
        const refusal = pushes.find((push) => push.refusal)?.refusal;
        if (!refusal) return [false, `Both landed in race ${race}.`];
        tip = pushes.find(({ commit }) => commit)?.commit;
        if (!tip) throw new Error(`Neither landed in race ${race}. ${refusal}`);
        // A push that starts late is stopped by git itself, which says nothing of GitHub.
        if (!refusal.includes("stale info")) close++;
      }
      if (close === 0) throw new Error("No two pushes reached GitHub together.");
      return [true, `Races in which GitHub had to choose, and let one land: ${close}.`];
    },
  },
  {
    id: "pulls",
    claim: "The job's token can push branches and open pull requests",
    async check(s) {
      Object.assign(s, await pushBranches(), { pulls: [] });
      for (const { branch: head } of s.heads) {
        const pull = { title: "Live check of planlock: please ignore", head, base: s.base.branch };
        const { ok, body, said } = await ask("POST /pulls", pull);
        if (!ok) throw new Error(/not permitted to create/.test(said) ? ALLOW_PULLS : said);
        s.pulls.push(body);
      }
      return [true, `It opened #${s.pulls[0].number} and #${s.pulls[1].number}.`];
    },
  },
  {
    after: "pulls",
    claim: "The repository's activity tells who pushed a commit",
    async check({ heads: [{ branch, commit }] }) {
      const { actor } = await waitFor("the push to be listed", async () =>
        (await api(`GET /activity?ref=refs/heads/${branch}`)).find(({ after }) => after === commit),
      );
      return [Boolean(actor?.login), `It names \`${actor?.login ?? "nobody"}\`.`];
    },
  },
  {
    id: "race",
    after: "pulls",
    claim: "Race: of two pull requests that ask for one lock at once, one gets it and one waits",
    async check(s) {
      const settled = await Promise.allSettled(s.pulls.map(({ number }) => command(number, "lock")));
      const runs = settled.map(({ value, reason }) => value ?? { said: reason.message });
      for (const run of runs) expectResult(run, "locked", "waiting");
      const [first, second] = runs.map(({ result }) => result);
      [s.holder, s.waiter] = first === "locked" ? s.pulls : s.pulls.toReversed();
      return [first !== second, `The results were \`${first}\` and \`${second}\`.`];
    },
  },
  {
    after: "race",
    claim: "A lock shows as a deployment, with its payload",
    async check({ holder }) {
      const { id } = await waitFor("the deployment", async () =>
        (await ourLockRecords()).find(({ payload }) => payload.holder === `#${holder.number}`),
      );
      return [true, `Deployment ${id} names #${holder.number}.`];
    },
  },
  {
    id: "woken",
    after: "race",
    claim: "A dispatch by the job's token starts a run, which is how a lock is handed over",
    async check(s) {
      const earlier = (await wokenRuns()).filter(({ status }) => status === "completed").map(({ id }) => id);
      expectResult(await command(s.holder.number, "unlock"), "released");
      s.run = await waitFor("a dispatched run to end", async () =>
        (await wokenRuns()).find(({ id, status }) => status === "completed" && !earlier.includes(id)),
      );
      const said = `[The run](${s.run.html_url}) ended as \`${s.run.conclusion}\`.`;
      if (!["success", "action_required"].includes(s.run.conclusion)) throw new Error(said);
      return [s.run.conclusion === "success", said];
    },
  },
  {
    id: "plan",
    after: "woken",
    claim: "Plan: that run can give the waiter its check run, its gate and a saved plan",
    async check(s) {
      const gate = await gateOf(s, s.waiter);
      const checks = await api(`GET /commits/${s.waiter.head.sha}/check-runs?check_name=planlock/plan`);
      s.artifacts = await artifactsOf(s.run);
      const plans = s.artifacts.filter(({ name }) => name.startsWith("planlock-plans-"));
      return [
        gate === "pending" && checks.total_count > 0 && plans.length > 0,
        `The gate is \`${gate}\`. Check runs: ${checks.total_count}. Artifacts with plans: ${plans.length}.`,
      ];
    },
  },
  {
    id: "apply",
    after: "plan",
    claim: "Apply: another run can fetch that plan, apply it and pass the gate",
    async check(s) {
      expectResult(await whileServingState(() => command(s.waiter.number, "apply")), "applied");
      const gate = await gateOf(s, s.waiter);
      const { length } = JSON.parse(state.json).resources;
      return [gate === "success" && length === 1, `The gate is \`${gate}\`. Resources in the state: ${length}.`];
    },
  },
  {
    after: "apply",
    claim: "A merge that names another commit than the head is refused",
    async check({ waiter, base }) {
      const { ok, status, said } = await ask(`PUT /pulls/${waiter.number}/merge`, { sha: base.commit });
      if (!ok && status !== 409) throw new Error(said);
      return [!ok, said];
    },
  },
  {
    id: "merge",
    after: "apply",
    claim: "The job's token can merge, and planlock then finds and deletes the lock's deployment",
    async check({ waiter: { number, head }, repository }) {
      const merge_method = repository.allow_merge_commit === false ? "squash" : "merge";
      await api(`PUT /pulls/${number}/merge`, { sha: head.sha, merge_method });
      const pull_request = await waitFor("the pull request to read as merged", async () => {
        const pull = await api(`GET /pulls/${number}`);
        return pull.merged && pull;
      });
      expectResult(await planlock("root", "pull_request", { action: "closed", pull_request }), "released");
      await waitFor("the deployment to go", async () => (await ourLockRecords()).length === 0);
      return [true, `#${number} is merged, and no deployment is left.`];
    },
  },
  {
    id: "re-run",
    after: "plan",
    claim: "Re-run: the job's token can re-run all jobs of a finished run",
    async check({ run }) {
      await api(`POST /actions/runs/${run.id}/rerun`);
      await waitFor("the second attempt to end", async () => {
        const { run_attempt, status } = await api(`GET /actions/runs/${run.id}`);
        return run_attempt > 1 && status === "completed";
      });
      return [true, `[The run](${run.html_url}) has a second attempt.`];
    },
  },
  {
    after: "re-run",
    claim: "A re-run of all jobs deletes the first attempt's artifacts",
    async check({ artifacts }) {
      // planlock fetches an artifact by its id, so it matters little whether the run still lists it.
      const answers = await Promise.all(artifacts.map(({ id }) => ask(`GET /actions/artifacts/${id}`)));
      for (const { ok, status, said } of answers) if (!ok && ![404, 410].includes(status)) throw new Error(said);
      const left = answers.filter(({ ok, body }) => ok && !body.expired);
      return [left.length === 0, `${left.length} of ${artifacts.length} are left.`];
    },
  },
  {
    after: "re-run",
    claim: "A re-run keeps the first attempt's log, where an unsaved state would be",
    async check({ run }) {
      const { jobs } = await api(`GET /actions/runs/${run.id}/attempts/1/jobs`);
      const { id } = jobs.find(({ name }) => name === "woken");
      const { ok, status, body, said } = await ask(`GET /actions/jobs/${id}/logs`);
      if (!ok && ![404, 410].includes(status)) throw new Error(said);
      const isKept = ok && body.includes("Woken in attempt 1.");
      return [isKept, ok ? `The log ${isKept ? "has" : "lacks"} that attempt's line.` : said];
    },
  },
  {
    id: "drift",
    after: "merge",
    claim: "Drift: a change behind planlock's back opens an issue, which can be found by its label",
    async check(s) {
      if (!s.repository.has_issues)
        throw new Error("Switch on Issues under Settings, General, as a fork has them off.");
      s.applied = state.json;
      state.json = s.applied.replaceAll("as-declared", "changed-by-hand");
      expectResult(await checkDrift(s), "drifted");
      // Editing the state also opens an issue about a write from outside.
      const isDrift = ({ body }) => body.includes("holder-drift");
      s.issue = await waitFor("the issue to be listed", async () => (await ourOpenIssues()).find(isDrift));
      return [true, `It opened #${s.issue.number}.`];
    },
  },
  {
    after: "drift",
    claim: "planlock knows that issue for its own, and closes it once the drift is gone",
    async check(s) {
      state.json = s.applied;
      expectResult(await checkDrift(s), "no-drift");
      const issue = await api(`GET /issues/${s.issue.number}`);
      return [issue.state === "closed", `#${issue.number} is ${issue.state}.`];
    },
  },
  {
    after: "pulls",
    claim: "A comment may have 65,000 bytes",
    async check({ pulls: [{ number }] }) {
      const { ok, status, said } = await ask(`POST /issues/${number}/comments`, { body: "long ".repeat(13_000) });
      if (!ok && status !== 422) throw new Error(said);
      return [ok, said];
    },
  },
  {
    // By now, runs that began later than these would have begun are over.
    after: "woken",
    claim: "The token's pushes start no run, and its pull requests start none, or one that waits for approval",
    async check({ base, heads }) {
      if ((await api("GET /actions/workflows/ci.yml")).state !== "active")
        throw new Error("Enable the workflow CI, which is the one that would start.");
      const runs = [];
      for (const { commit } of [base, ...heads])
        runs.push(...(await api(`GET /actions/runs?head_sha=${commit}`)).workflow_runs);
      const ofCi = runs.filter(({ event }) => ["push", "pull_request"].includes(event));
      const waiting = ofCi.filter(({ status, conclusion }) => [status, conclusion].includes("action_required"));
      const started = ofCi.length - waiting.length;
      return [started === 0, `Runs that started: ${started}. Runs that wait: ${waiting.length}.`];
    },
  },
];

// The throw-away branches that the check plays on, and their removal.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { api, BOT, git, REMOTE, waitFor, wokenRuns } from "./github.js";
import { STATE_ADDRESS } from "./state.js";

const { GITHUB_RUN_ID, GITHUB_RUN_ATTEMPT, RUNNER_TEMP } = process.env;

/** Names the stack, and begins the name of every branch and ref. */
export const LIVE = "planlock-live";

/** All that the default branch's configuration may say, comments aside. */
const RULES = `destination_branches: [{ branch: ${LIVE}/* }]
locks: { ledger_ref: refs/${LIVE}/ledger }
apply_requirements: { checks: [{ approved: { enabled: false }, status_checks: { enabled: false } }] }
ignore: [examples, scripts, test]`;

const clone = mkdtempSync(join(RUNNER_TEMP, "live-"));

export const inClone = (...args) => git(clone, ...args);

const remoteRefs = async (...patterns) => (await inClone("ls-remote", REMOTE, ...patterns)).match(/refs\/\S+/g) ?? [];

/** Fetches the default branch, and throws unless planlock serves nobody in this repository but the check. */
export async function openStage() {
  const repository = await api("GET");
  await inClone("init", "--quiet");
  await inClone("fetch", "--quiet", "--depth=1", REMOTE, `refs/heads/${repository.default_branch}:refs/default`);
  const rules = await inClone("show", "refs/default:.github/planlock.yml").catch(() => "");
  const remedy = "Run the check in an unchanged copy of planlock's repository.";
  if (rules.replace(/^#.*\n/gm, "") !== RULES)
    throw new Error(`The default branch's \`.github/planlock.yml\` is not the live check's. ${remedy}`);
  if ((await remoteRefs("refs/planlock/ledger")).length > 0)
    throw new Error(`This repository has a ledger of its own, \`refs/planlock/ledger\`. ${remedy}`);
  return repository;
}

async function pushBranch(name, file, content) {
  const branch = `${LIVE}/${GITHUB_RUN_ID}-${GITHUB_RUN_ATTEMPT}-${name}`;
  mkdirSync(join(clone, LIVE), { recursive: true });
  writeFileSync(join(clone, LIVE, file), content);
  await inClone("add", LIVE);
  await inClone("commit", "--quiet", "--message", `Live check: ${name}`);
  await inClone("push", "--quiet", REMOTE, `HEAD:refs/heads/${branch}`);
  return { branch, commit: await inClone("rev-parse", "HEAD") };
}

/** A base with one empty stack, and two changes to it. Only `.github` is kept, so a CI run that starts ends at once. */
export async function pushBranches() {
  await inClone("checkout", "--quiet", "--detach", "refs/default");
  await inClone("rm", "-r", "--quiet", "--", ".", ":!.github");
  const backend = `terraform {\n  backend "http" {\n    address = "${STATE_ADDRESS}"\n  }\n}\n`;
  const base = await pushBranch("base", "backend.tf", backend);
  const heads = [];
  for (const name of ["one", "two"]) {
    await inClone("checkout", "--quiet", "--detach", base.commit);
    heads.push(
      await pushBranch(name, "main.tf", `resource "terraform_data" "${name}" {\n  input = "as-declared"\n}\n`),
    );
  }
  return { base, heads };
}

export const isOurPull = ({ user, base }) => user.login === BOT && base.ref.startsWith(`${LIVE}/`);

const ourPulls = async () => (await api("GET /pulls?state=all&per_page=100")).filter(isOurPull);

export async function ourOpenIssues() {
  const issues = await api("GET /issues?labels=planlock&per_page=100");
  return issues.filter(({ user, body, pull_request }) => !pull_request && user.login === BOT && body?.includes(LIVE));
}

export async function ourLockRecords() {
  const holders = (await ourPulls()).map(({ number }) => `#${number}`);
  const deployments = await api("GET /deployments?environment=planlock&per_page=100");
  return deployments.filter(({ payload }) => holders.includes(payload?.holder));
}

/** Removes what this check or an earlier one made. One failure stops nothing else, and all are thrown at the end. */
export async function clearStage({ has_issues }) {
  const failures = [];
  const note = (error) => void failures.push(error.message);
  const each = async (list, remove) => {
    for (const item of (await list.catch(note)) ?? []) await remove(item).catch(note);
  };
  const close = async ({ number, state }) => state === "open" && api(`PATCH /issues/${number}`, { state: "closed" });

  await each(ourPulls(), close);
  // A woken run that starts from now on finds its pull request closed. One that is at work could bring the ledger back.
  const haveEnded = async () => (await wokenRuns()).every(({ status }) => status !== "in_progress");
  await waitFor("the woken run to end", haveEnded).catch(note);
  if (has_issues) await each(ourOpenIssues(), close);
  await each(ourLockRecords(), async ({ id }) => {
    await api(`POST /deployments/${id}/statuses`, { state: "inactive" });
    await api(`DELETE /deployments/${id}`);
  });
  const refs = remoteRefs(`refs/heads/${LIVE}/*`, `refs/${LIVE}/*`);
  await each(refs, (ref) => inClone("push", "--quiet", REMOTE, `:${ref}`));
  if (failures.length > 0) throw new Error(`The clean-up is not complete. Run the check again. ${failures.join(" ")}`);
}

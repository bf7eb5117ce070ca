// The fresh machine that a job starts on: its folders, its checkout and its environment.
import { execFile } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { locateTools } from "../../../scripts/tools/locate.js";
import { NAME, OWNER, REPO, REPO_ID } from "../../fake-github/model/hub.js";
import { GIT_ENV } from "../../fake-github/model/repository.js";
import { stateUser } from "../../fake-github/services/state-backend.js";

const GIT_FOLDER = process.env.PATH.split(delimiter).find((folder) => existsSync(join(folder, "git")));

function nodeFor(version, tools) {
  if (!version) return process.execPath;
  const path = tools[`node${String(version).replace("node", "")}`];
  if (!path) throw new Error(`Node ${version} is not installed. Name it in the story's \`needs\`.`);
  return path;
}

function binFolder(world, { engine, node, oldest }, tools) {
  const bin = join(world.dir, `bin-${engine}-${node ?? "default"}${oldest ? "-oldest" : ""}`);
  const versioned = (name) => [name, tools[oldest ? `${name}-oldest` : name]];
  const links = { node: nodeFor(node, tools), ...Object.fromEntries([engine, "terragrunt"].map(versioned)) };
  if (mkdirSync(bin, { recursive: true })) {
    for (const [name, target] of Object.entries(links)) if (target) symlinkSync(target, join(bin, name));
  }
  return bin;
}

/** What actions/checkout leaves with `persist-credentials: false`. */
export async function checkOut(hub, workspace, { sha, ref }) {
  const git = (...args) => promisify(execFile)("git", args, { cwd: workspace, env: GIT_ENV });
  const branch = ref.match(/^refs\/heads\/(.+)/)?.[1];
  const tracking = branch ? `refs/remotes/origin/${branch}` : ref.replace("refs/", "refs/remotes/");
  await git("init", "--quiet", "--template=");
  const remote = `[remote "origin"]\n\turl = ${hub.serverUrl}/${REPO}\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  appendFileSync(join(workspace, ".git/config"), `${remote}[gc]\n\tauto = 0\n`);
  await git("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--depth=1", hub.repository.dir, `+${sha}:${tracking}`);
  await git("checkout", "--quiet", ...(branch ? ["-B", branch] : ["--detach"]), tracking);
}

export function prepareMachine(world, job, options) {
  const { hub } = world;
  const { run } = job;
  const { event } = run;
  const tools = locateTools();
  const root = join(world.dir, `job-${job.id}`);
  const folders = {
    GITHUB_WORKSPACE: join(root, "work", NAME, NAME),
    RUNNER_TEMP: join(root, "work", "_temp"),
    RUNNER_TOOL_CACHE: join(root, "tool-cache"),
    HOME: join(root, "home"),
    TMPDIR: join(root, "tmp"),
  };
  for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true });
  const eventPath = join(folders.RUNNER_TEMP, "event.json");
  writeFileSync(eventPath, JSON.stringify(event.payload));
  const bin = binFolder(world, options, tools);
  const pull = event.name === "pull_request" ? event.payload.pull_request : undefined;

  const env = {
    ...folders,
    ...world.outside.env,
    PATH: [...new Set([bin, "/usr/bin", "/bin", GIT_FOLDER])].join(delimiter),
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_ACTOR: event.actor,
    GITHUB_TRIGGERING_ACTOR: run.triggeredBy,
    GITHUB_API_URL: hub.url,
    GITHUB_GRAPHQL_URL: `${hub.url}/graphql`,
    GITHUB_SERVER_URL: hub.serverUrl,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: eventPath,
    GITHUB_SHA: event.sha,
    GITHUB_REF: event.ref,
    GITHUB_REF_NAME: event.ref.split("/").slice(2).join("/"),
    GITHUB_REF_TYPE: "branch",
    GITHUB_BASE_REF: pull?.base.ref ?? "",
    GITHUB_HEAD_REF: pull?.head.ref ?? "",
    GITHUB_REPOSITORY: REPO,
    GITHUB_REPOSITORY_ID: REPO_ID,
    GITHUB_REPOSITORY_OWNER: OWNER,
    GITHUB_RETENTION_DAYS: 90,
    GITHUB_JOB: job.name,
    GITHUB_RUN_ID: run.id,
    GITHUB_RUN_NUMBER: hub.runs.findIndex(({ id }) => id === run.id) + 1,
    GITHUB_RUN_ATTEMPT: run.attempt,
    GITHUB_WORKFLOW: "planlock",
    GITHUB_WORKFLOW_REF: `${REPO}/${run.path}@${event.ref}`,
    GITHUB_WORKFLOW_SHA: event.sha,
    RUNNER_NAME: job.runner_name,
    RUNNER_ENVIRONMENT: "github-hosted",
    RUNNER_OS: process.platform === "darwin" ? "macOS" : "Linux",
    RUNNER_ARCH: process.arch.toUpperCase(),
    RUNNER_WORKSPACE: dirname(folders.GITHUB_WORKSPACE),
    ACTIONS_CACHE_SERVICE_V2: "true",
    ACTIONS_RESULTS_URL: `${hub.url}/`,
    ACTIONS_RUNTIME_TOKEN: job.runtimeToken,
    AWS_EC2_METADATA_DISABLED: "true",
    CHECKPOINT_DISABLE: "1",
    TF_CLI_CONFIG_FILE: tools.providers,
    TF_HTTP_USERNAME: stateUser(job),
  };
  return { env, node: join(bin, "node"), workspace: folders.GITHUB_WORKSPACE };
}

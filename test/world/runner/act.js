// Runs a real workflow file with act, in the place of the world's own steps.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { importOnce } from "../../fake-github/import-once.js";
import { locateTools } from "../../../scripts/tools/locate.js";
import { HOME } from "./action.js";

const { parse } = await importOnce("yaml");

/** The checkout and the engine are in place already. */
const ALREADY_DONE = ["actions/checkout", "opentofu/setup-opentofu", "hashicorp/setup-terraform"];
const NO_STEP = "name: done\ndescription: done\nruns: { using: composite, steps: [{ run: 'true', shell: sh }] }\n";

/** act would take these from the folder's git remote, or from github.com. It sets the job's other variables itself. */
const PASSED =
  /^(GITHUB_(REPOSITORY|RUN_|WORKFLOW_REF|API_URL|GRAPHQL_URL|SERVER_URL|REF$)|ACTIONS_|RUNNER_(NAME|ENVIRONMENT))/;

/** Even offline, act fetches an action that is not mapped. */
function mappings(workflow, stub) {
  const { jobs } = parse(readFileSync(workflow, "utf8"));
  const used = Object.values(jobs).flatMap(({ steps }) => steps.flatMap(({ uses }) => uses ?? []));
  return used.flatMap((uses) => {
    // An action in a folder is mapped by its repository.
    const [path, ref] = uses.split("@");
    const name = path.split("/").slice(0, 2).join("/");
    if (name !== "OWNER/planlock" && !ALREADY_DONE.includes(name)) throw new Error(`Nothing stands in for ${uses}.`);
    return ["--local-repository", `${name}@${ref}=${name === "OWNER/planlock" ? HOME : stub}`];
  });
}

export function startAct({ workflow, env, secrets }) {
  // At every start act connects a socket to a public address, to learn its own, and no flag stops that.
  if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
    throw new Error("act runs only in a network namespace that has nothing but loopback.");
  }
  const stub = join(dirname(env.HOME), "already-done");
  mkdirSync(stub);
  writeFileSync(join(stub, "action.yml"), NO_STEP);

  const pairs = (flag, entries) => entries.flatMap(([name, value]) => [flag, `${name}=${value}`]);
  const args = [
    ...[env.GITHUB_EVENT_NAME, "--json", "-W", workflow, "-e", env.GITHUB_EVENT_PATH, "-a", env.GITHUB_ACTOR],
    ...["-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--container-daemon-socket", "-"],
    ...["--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1", "--no-cache-server"],
    ...mappings(workflow, stub),
    ...pairs("-s", Object.entries(secrets)),
    ...pairs(
      "--env",
      Object.entries(env).filter(([name]) => PASSED.test(name)),
    ),
  ];
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !/^(GITHUB|RUNNER|ACTIONS)_/.test(name)));
  const child = spawn(locateTools().act, args, {
    cwd: env.GITHUB_WORKSPACE,
    env: { ...own, ACT_DISABLE_VERSION_CHECK: "1" },
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });

  const records = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface(input).on("line", (line) => records.push(line.startsWith("{") ? JSON.parse(line) : { msg: line }));
  }
  const finished = once(child, "close").then(([code]) => {
    const given = (name) => records.filter(({ command }) => command === name);
    return {
      code,
      outputs: Object.fromEntries(given("set-output").map(({ name, arg }) => [name, arg])),
      log: records.map(({ msg }) => msg.trimEnd()).join("\n"),
      commands: [],
      stepSummary: given("summary")
        .map(({ content }) => content)
        .join(""),
    };
  });
  return { child, finished };
}

// The repository and the cloud with which a history starts.
import { MAIN } from "../../fake-github/model/hub.js";
import { EMPTY_STATE } from "../engine/cloud.js";
import { EVEN_HOURS, NIGHTS } from "../judge/operations.js";
import { wantedBy } from "../judge/wanted.js";
import * as code from "./code.js";
import { MODES, STACK_EDITS } from "./edits.js";
import { commit } from "./people.js";

const byDirectory = (dir) => ({
  name: dir,
  inputs: { "working-directory": dir },
  paths: [`${dir}/`, ".github/", "README", "docs/"],
});
const byVarFile = (name) => ({
  name,
  inputs: { "working-directory": "app", "var-files": `${name}.tfvars`, "backend-config": `prefix=app-${name}` },
});

const SIZE = `${code.variable("size", 'default = "none"')}\n${code.resource("size", "var.size")}`;

/** The workflows of each layout. */
const LAYOUTS = {
  "one job": [{ name: "planlock" }],
  "split jobs": [{ name: "planlock", example: "split-jobs.yml" }],
  "a workflow for each directory": [byDirectory("net"), { ...byDirectory("app"), isOptional: true }],
  "a workflow for each var file": ["dev", "prod"].map(byVarFile),
};

/** All that is chosen once for a history. `settings` are the configuration's, and `extra` names further stacks. */
export function startOf({ seed = 0, layout = "one job", extra = "none", approvals = 1, branches, ...given }) {
  const checks = [{ tag_query: "", approved: { enabled: true, any_of_count: approvals } }];
  const settings = { mode: MODES[0], apply_requirements: { checks }, ...given };
  const workflows = LAYOUTS[layout].map((workflow) => ({ example: "one-job.yml", branches, ...workflow }));
  return { seed, layout, settings, workflows, extra: workflows.length > 1 ? "none" : extra };
}

export const chooseStart = (seed, random) =>
  startOf({
    seed,
    mode: random.pick(MODES),
    layout: Object.keys(LAYOUTS)[random.weighted([10, 4, 1, 1])],
    approvals: random.chance(0.2) ? 2 : 1,
    locks: { store: random.pick(["deployments", "issues"]), take: random.chance(0.15) ? "on-apply" : "on-plan" },
    automerge: random.chance(0.15),
    rollback: random.chance(0.3) ? { auto: true } : undefined,
    sandbox: random.chance(0.4) ? { tag_query: "dir:app" } : undefined,
    extra: random.weighted({
      none: 5,
      environments: 2,
      promotion: 2,
      "var files": 2,
      "unknown backend": 2,
      chain: 3,
      "no stack yet": 0.4,
    }),
    dashboard: random.chance(0.2) || undefined,
    branches: random.chance(0.15) ? [MAIN] : undefined,
    schedules: random.chance(0.2) ? [NIGHTS] : undefined,
    windows: random.chance(0.12) ? [EVEN_HOURS] : undefined,
    notifications: random.chance(0.25)
      ? [{ type: "webhook", url_env: "HOOK_URL", secret_env: "HOOK_SECRET" }]
      : undefined,
  });

function filesOf({ seed, layout, settings, extra }) {
  const files = {
    [code.CONFIG]: "{}",
    "README.md": "# Infrastructure\n",
    [`${code.MODULE}/r_shared.tf`]: code.resource("r_shared", '"v-0"'),
  };
  code.configure(files, (config) => Object.assign(config, settings));
  const addStack = (dir, backend = code.backend(`"${dir}"`)) =>
    Object.assign(files, {
      [`${dir}/backend.tf`]: backend,
      [`${dir}/r_${dir}.tf`]: code.resource(`r_${dir}`, '"v-0"'),
    });

  if (layout === "a workflow for each var file") {
    addStack("app", code.backend());
    files["app/size.tf"] = SIZE;
    return { ...files, "app/dev.tfvars": 'size = "v-dev"\n', "app/prod.tfvars": 'size = "v-prod"\n' };
  }
  if (extra === "no stack yet") return files;
  addStack("net", extra === "unknown backend" ? code.backendByVariable("net") : undefined);
  addStack("app");
  if (extra === "environments") STACK_EDITS.addEnvironments({ files, tag: "web" });
  if (extra === "chain") {
    addStack("db");
    Object.assign(files, {
      "net/output.tf": code.output("out-0"),
      "db/reads_net.tf": code.reader("reads_net", "net", "shared", { isReplaced: true, relays: "value" }),
      "app/reads_db.tf": code.reader("reads_db", "db", "reads_net", { isReplaced: seed % 2 === 0 }),
    });
  }
  if (extra === "var files") {
    addStack("web", code.backend());
    Object.assign(files, {
      "web/size.tf": SIZE,
      "web/site_a.tfvars": 'size = "v-a"\n',
      "web/site_b.tfvars": 'size = "v-b"\n',
    });
    code.configure(files, (config) => Object.assign(config, structuredClone(code.SITES)));
  }
  // The seed chooses how the order is written, so that the history's random choices stay the same.
  const order = seed % 2 === 0 ? { dirs: { app: { promote_from: "dir:net" } } } : { promotion: ["net", "app"] };
  if (extra === "promotion") code.configure(files, (config) => Object.assign(config, order));
  for (const dir of extra === "promotion" ? ["net", "app"] : []) files[`${dir}/module.tf`] = code.moduleCall(dir);
  return files;
}

/** Commits the first tree, and gives the cloud all that it declares. */
export function begin(world, start) {
  const { cloud, hub, workflows } = world;
  const files = Object.assign(filesOf(start), ...workflows.all.map((each) => workflows.filesOf(each)));
  hub.repository.setRef(`refs/heads/${MAIN}`, commit(world, [], files, "maya"));
  for (const [state, { dir, values, outputs }] of wantedBy(world, world.tip)) {
    const isTriggered = (address) => files[`${dir}/${address.split(".").at(-1)}.tf`]?.includes("triggers_replace");
    const resources = Object.entries(values).map(([address, value]) => {
      const id = cloud.newId();
      cloud.objects.set(id, { state, address, value });
      return [address, { id, input: value, triggers: isTriggered(address) ? value : null, sensitive: false }];
    });
    cloud.states.set(state, {
      ...EMPTY_STATE,
      lineage: cloud.newId(),
      serial: 1,
      resources: Object.fromEntries(resources),
      outputs: Object.fromEntries(
        Object.entries(outputs).map(([name, { value }]) => [name, { value, sensitive: false }]),
      ),
    });
  }
  world.judge.began();
  const filter = start.workflows[0].branches ? " for pull requests into main alone" : "";
  world.tell(
    `It starts with ${start.layout}${filter}, extra stacks: ${start.extra}, and ${JSON.stringify(start.settings)}.`,
  );
}

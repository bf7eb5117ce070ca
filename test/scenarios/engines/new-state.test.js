// A read-only role plans a stack that has no state yet, and a denied read is never taken for that.
import { expect } from "@jest/globals";
import { onBothEngines, story } from "../../world/story.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { stackTable } from "../monorepo/stack-table.js";
import { unit } from "../monorepo/units.js";
import { apply, approvedPull } from "../spine/app.js";
import { expectRefusedApply } from "../spine/refusal.js";

const as = (world, role) => ({ env: world.stateBackend.envOf(role) });
const MAIN = marker("app", "terraform.workspace");
const IN_PROD = "dirs:\n  app:\n    workspaces: { prod: {} }\n";

onBothEngines(
  "on GCS, a new stack and a new workspace are planned by a reader and created by the apply",
  {
    backend: "gcs",
    files: (world) => ({
      ".github/planlock.yml": IN_PROD,
      "app/backend.tf": world.backend("app"),
      "web/backend.tf": world.backend("web"),
    }),
  },
  async (world) => {
    const web = { "web/main.tf": marker("app", 'join(" ", fileset(path.module, "*.json"))'), "web/a.json": "{}" };
    const pull = world.openPull({ files: { "app/main.tf": MAIN, ...web } });
    const denied = await world.last(as(world, "stranger"));
    expect(Object.values(stackTable(pull))).toEqual(["Plan failed", "Plan failed"]);

    expect((await denied.rerun(as(world, "reader"))).result).toBe("planned");
    expect(world.stateBackend.objects).toEqual([]);

    pull.approve("tomas");
    expect((await apply(world, pull)).result).toBe("applied");
    expect(markersIn(world, "app/prod.tfstate")).toEqual({ "terraform_data.app": "prod" });
    expect(markersIn(world, "web")).toEqual({ "terraform_data.app": "a.json" });

    pull.push({ "app/main.tf": MAIN + marker("more") });
    await world.last(as(world, "reader"));
    expect(pull.gate.description).toBe("Plan: 1 to add.");
  },
);

story(
  "a Terragrunt unit on GCS is planned by a reader too",
  {
    backend: "gcs",
    needs: ["tofu", "terragrunt"],
    files: (world) => ({
      "live/root.hcl": `generate "backend" {\n  path = "backend.tf"\n  if_exists = "overwrite"\n  contents = <<EOT\n${world.backend("app")}EOT\n}\n`,
      "modules/app/main.tf": `variable "tier" {}\n${marker("app", "var.tier")}`,
    }),
  },
  async (world) => {
    const changed = { "live/app/terragrunt.hcl": unit("app", 'inputs = { tier = "gold" }\n') };
    const pull = await approvedPull(world, changed, as(world, "reader"));
    expect((await apply(world, pull)).result).toBe("applied");
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "gold" });
  },
);

story(
  "a step can run Terragrunt on the plan of a unit that has no state",
  {
    backend: "s3",
    needs: ["tofu", "terragrunt", "moto"],
    files: (world) => ({
      ".github/planlock.yml": `${IN_PROD.replace("app", "live/app")}workflows:
  - tag_query: ""
    plan:
      - type: init
      - type: plan
      - { type: run, cmd: [terragrunt, show, $PLANLOCK_PLAN_FILE] }
`,
      "live/root.hcl": `remote_state {\n  backend = "s3"\n  config = ${JSON.stringify(world.stateBackend.settings("app"))}\n}\n`,
    }),
  },
  async (world) => {
    const changed = {
      "live/app/terragrunt.hcl": unit("app"),
      "modules/app/main.tf": `terraform {\n  backend "s3" {}\n}\n${MAIN}`,
    };
    const pull = await approvedPull(world, changed, as(world, "reader"));
    expect((await apply(world, pull)).result).toBe("applied");
    expect(markersIn(world, "env:/prod/app")).toEqual({ "terraform_data.app": "prod" });
  },
);

onBothEngines(
  "on S3, no plan creates a workspace, and a state that has appeared since the plan stops the apply",
  {
    backend: "s3",
    needs: ["moto"],
    files: (world) => ({ ".github/planlock.yml": IN_PROD, "app/backend.tf": world.backend("app") }),
  },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": MAIN });
    expect(world.state("env:/prod/app")).toBeUndefined();

    world.seed("env:/prod/app", { theirs: { input: "by hand" } });
    expect((await apply(world, pull)).result).toBe("refused");
    expect(pull.replies.at(-1)).toMatch(/had no state at its plan, and would now make other changes/);
    expect(Object.keys(world.resources("env:/prod/app"))).toEqual(["terraform_data.theirs"]);
  },
);

onBothEngines(
  "on S3, a workspace that a role may not list is not taken for a new one",
  {
    backend: "s3",
    needs: ["moto"],
    files: (world) => ({ ".github/planlock.yml": IN_PROD, "app/backend.tf": world.backend("app") }),
  },
  async (world) => {
    for (const key of ["app", "env:/prod/app"]) world.seed(key, { app: { input: "live" } });
    const pull = world.openPull({ files: { "app/main.tf": MAIN } });
    expect((await world.last(as(world, "fetcher"))).result).toBe("plan-failed");
    expect(pull.comment).toMatch(/does not list the workspace `prod`.*read `env:\/prod\/app`/);
  },
);

story(
  "a plan that was made with one sign-in to the backend is applied with the apply's own",
  { files: (world) => ({ "app/backend.tf": world.backend("app") }) },
  async (world) => {
    const signIn = (password) => {
      world.stateBackend.password = password;
      return { inputs: { "backend-config": `password=${password}` } };
    };
    world.seed("app", { app: { input: "old" } });
    const planned = world.state("app");
    const pull = await approvedPull(world, { "app/main.tf": MAIN }, signIn("for-plans-7c1d"));

    world.seed("app", { app: { input: "by hand" } });
    const options = signIn("for-applies-93ab");
    await expectRefusedApply(world, pull, { cause: "other settings", remedy: "planlock plan", ...options });

    world.stateBackend.write("app", planned);
    expect((await apply(world, pull, options)).result).toBe("applied");
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "default" });
  },
);

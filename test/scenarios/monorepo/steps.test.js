import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { approveAndApply, runNewest } from "./turns.js";

const script = (text) => ({ executable: `#!/bin/sh\n${text}\n` });
const note = (text, more = "") => `{ type: run, cmd: [$PLANLOCK_ROOT/bin/note, "${text}"], ${more} }`;

/** What the steps have noted since the last call, in order. */
function takeNotes({ defaults: { env } }) {
  const notes = readFileSync(env.NOTES, "utf8").trim().split("\n");
  rmSync(env.NOTES);
  return notes;
}

const CONFIGURATION = `
hooks:
  all:
    pre: [{ type: env, name: TEAM, cmd: [echo, payments] }, ${note("all.pre")}]
    post: [${note("all.post", "run_on: always")}]
  plan:
    pre: [${note("plan.pre")}]
    post: [${note("plan.post")}, ${note("plan.post after a failure", "run_on: failure")}]
  apply:
    pre: [${note("apply.pre")}]
    post: [${note("apply.post")}]
workflows:
  - tag_query: ""
    plan:
      - &token { type: env, name: FIRST, cmd: [../bin/vault, one], sensitive: true }
      - { type: env, method: source, cmd: [../bin/sign-in.sh], sensitive: true }
      - { type: env, method: source, cmd: [../bin/region.sh] }
      - { type: init }
      - { type: plan, extra_args: [-var=team=$TEAM], env: { TF_VAR_zone: "\${REGION}a" } }
      - { type: run, cmd: [../bin/cost], capture_output: true }
      - { type: run, cmd: [sh, -c, "echo lint is unhappy; exit 1"], ignore_errors: true }
      - ${note("planned $PLANLOCK_DIR in $TERRATEAM_WORKSPACE")}
      - ${note("cleaned up", "run_on: failure")}
    apply:
      - *token
      - { type: init }
      - { type: apply, env: { STAGE: rollout } }
      - { type: run, cmd: [../bin/smoke], capture_output: true }
`;

story(
  "hooks and steps run in order, hand their variables on, and keep their secrets",
  {
    files: (world) => ({
      ".github/planlock.yml": CONFIGURATION,
      "bin/note": script('echo "$1" >> "$NOTES"'),
      // The secrets are put together at run time, so that they are in no file of the repository.
      "bin/vault": script('echo "heron-$1-7431"'),
      "bin/sign-in.sh": 'export SECOND="$(../bin/vault two)"\n',
      "bin/region.sh": "echo choosing a region\nexport REGION=eu-west-1\n",
      "bin/cost": script('test -s "$PLANLOCK_PLAN_FILE" && echo "12 EUR a month in $REGION, says $FIRST to $SECOND"'),
      "bin/smoke": script('echo "$TEAM is up, says $FIRST"'),
      "app/backend.tf": world.backend("app"),
    }),
  },
  async (world) => {
    world.defaults.env.NOTES = join(world.dir, "notes");
    const pull = world.openPull({ files: { "app/main.tf": marker("app", "var.undeclared") } });
    await runNewest(world);
    expect(pull.gate.state).toBe("failure");
    expect(takeNotes(world)).toEqual(["all.pre", "plan.pre", "cleaned up", "plan.post after a failure", "all.post"]);

    pull.push({
      "app/main.tf": `variable "team" {}
variable "zone" {}
resource "terraform_data" "app" {
  input = "\${var.team} in \${var.zone}"
  provisioner "local-exec" { command = "../bin/note $STAGE" }
}
`,
    });
    await runNewest(world);
    expect(takeNotes(world)).toEqual(["all.pre", "plan.pre", "planned app in default", "plan.post", "all.post"]);
    expect(pull.comment).toContain("12 EUR a month in eu-west-1, says *** to ***");
    expect(pull.comment).not.toContain("lint is unhappy");

    await approveAndApply(world, pull);
    expect(takeNotes(world)).toEqual(["all.pre", "apply.pre", "rollout", "apply.post", "all.post"]);
    expect(pull.replies.at(-1)).toContain("payments is up, says ***");
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "payments in eu-west-1a" });
    expect(pull.gate.state).toBe("success");
    expect(world.everythingSent()).not.toMatch(/heron-(one|two)-7431/);
  },
);

story(
  "a step that fails after a good plan shuts the gate, and leaves nothing to apply",
  {
    files: (world) => ({
      ".github/planlock.yml": `
workflows:
  - tag_query: ""
    plan: [{ type: init }, { type: plan }, { type: run, cmd: [./policy] }]
`,
      "app/policy": script("echo public buckets are not allowed; exit 1"),
      "app/backend.tf": world.backend("app"),
    }),
  },
  async (world) => {
    const pull = world.openPull({ files: { "app/main.tf": marker("bucket") } });
    await runNewest(world);
    expect(pull.gate.state).toBe("failure");
    expect(pull.comment).toMatch(/The step `.\/policy` failed.*public buckets are not allowed/s);

    await approveAndApply(world, pull);
    expect(pull.replies.at(-1)).toContain("The plan of `app` failed.");
    expect(world.state("app")).toBeUndefined();
  },
);

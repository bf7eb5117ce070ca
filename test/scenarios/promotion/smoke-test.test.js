import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { approveAndApply, command, open } from "../locks/events.js";
import { marker, markersIn } from "../monorepo/marker.js";

const ENVIRONMENTS = ["dev", "stage", "prod"];
const CALL = 'module "app" {\n  source = "../../modules/app"\n}\n';

const files = (world) => ({
  ".github/planlock.yml": `dirs:
  envs/stage: { promote_from: "dir:envs/dev" }
  envs/prod: { promote_from: "dir:envs/stage" }
workflows:
  - tag_query: ""
    apply:
      - { type: init }
      - { type: apply }
      - { type: run, cmd: [sh, -c, 'test "$$(basename $$PWD)" != "$$UNHEALTHY"'] }
`,
  "modules/app/main.tf": "",
  ...Object.fromEntries(ENVIRONMENTS.map((name) => [`envs/${name}/main.tf`, `${world.backend(name)}\n${CALL}`])),
});

story(
  "a failed smoke test stops a chain of directories, and the next apply resumes there",
  { files },
  async (world) => {
    const deployments = () =>
      world.deployments.flatMap(({ environment, state }) =>
        environment === "planlock" ? [] : `${environment} ${state}`,
      );
    const pull = await open(world, { files: { "modules/app/main.tf": marker("server") } });

    const failed = await approveAndApply(world, pull, { env: { UNHEALTHY: "stage" } });
    expect(failed.result).toBe("apply-failed");
    expect(ENVIRONMENTS.map((name) => Object.keys(markersIn(world, name)).length)).toEqual([1, 1, 0]);
    expect(deployments()).toEqual(["envs/dev success", "envs/stage failure"]);
    expect(pull.gate.state).toBe("failure");

    // Stage has all of its objects, so its plan is empty. That must not pass for a healthy stage.
    await command(world, pull, "mira", "planlock plan envs/stage");
    expect(pull.comment).toContain("did not pass all of its steps");
    expect(pull.comment).toContain("`envs/prod` (waits)");

    expect((await command(world, pull, "mira", "planlock apply")).result).toBe("applied");
    expect(deployments().slice(2)).toEqual(["envs/stage success", "envs/prod success"]);
    expect(markersIn(world, "prod")).toEqual({ "module.app.terraform_data.server": "server" });
    expect(pull.gate.state).toBe("success");
  },
);

import { expect } from "@jest/globals";
import { addOtherJob } from "../../fake-github/model/check-runs.js";
import { addStatus } from "../../fake-github/model/statuses.js";
import { story } from "../../world/story.js";
import { command, open } from "../locks/events.js";
import { apply } from "../spine/app.js";
import { expectRefusedApply } from "../spine/refusal.js";
import { addresses, appWith, CONFIG, resource } from "./stacks.js";

const STRICT = {
  apply_requirements: {
    checks: [
      {
        approved: { all_of: ["team:sre"], codeowners: true, destroy_threshold: 1 },
        status_checks: { ignore_matching: ["preview/.*"] },
      },
    ],
  },
  access_control: { policies: [{ tag_query: "", apply: ["role:maintain"] }] },
};

story(
  "a refusal lists every unmet requirement, by the default branch's rules and without planlock's own checks",
  { files: appWith(STRICT, { CODEOWNERS: "/app/ @ines\n", "app/main.tf": resource("old") }) },
  async (world) => {
    const { hub } = world;
    hub.teams.sre = ["tomas"];
    world.seed("app", { old: { input: "old" } });
    const loosened = { [CONFIG]: "{}", CODEOWNERS: "/app/ @tomas\n" };
    const pull = await open(world, { files: { "app/main.tf": resource("new"), ...loosened } });
    expect(pull.comment).toMatch(/2 approvals.*`team:sre`.*`user:ines`/);

    hub.runs[0].jobs[0].conclusion = "failure";
    addStatus(hub, pull.head, "ines", { context: "lint", state: "failure" });
    addStatus(hub, pull.head, "ines", { context: "preview/site", state: "failure" });
    const unit = addOtherJob(hub, pull.head, "unit");
    pull.approve("tomas");
    const answer = await expectRefusedApply(world, pull, {
      cause: /does not let `mira` apply/,
      remedy: /role:maintain/,
    });
    expect(answer).toContain("2 approvals (it destroys 1 object), and has 1");
    expect(answer).toContain("an approval from `user:ines` (for `app/main.tf`)");
    expect(answer).toMatch(/cannot read who is in the team `sre`.*`teams-token`/);
    expect(answer).toContain("must pass first: `lint` failed, and `unit` has not finished.");

    pull.approve("ines");
    addStatus(hub, pull.head, "ines", { context: "lint", state: "success" });
    Object.assign(unit, { status: "completed", conclusion: "success" });
    const token = world.token({ members: "read" });
    expect((await apply(world, pull, { by: "maya", inputs: { "teams-token": token } })).result).toBe("applied");
    expect(addresses(world)).toEqual(["terraform_data.new"]);
    expect(world.everythingSent()).not.toContain(token);
  },
);

story("a targeted plan can be applied, and never passes the gate", { files: appWith({}) }, async (world) => {
  const pull = world.openPull({ files: { "app/main.tf": resource("urgent") + resource("later") } });
  await command(world, pull, "mira", "planlock plan --target terraform_data.urgent");
  expect(pull.comment).not.toContain("terraform_data.later");
  pull.approve("tomas");

  await apply(world, pull);
  expect(addresses(world)).toEqual(["terraform_data.urgent"]);
  expect(pull.gate.state).not.toBe("success");
  expect(pull.comment).toMatch(/target[^]*`planlock plan/);
});

story(
  "whoever may not plan gets a reason, and none of their code runs",
  { files: appWith({ access_control: { policies: [{ tag_query: "", plan: ["user:tomas"] }] } }) },
  async (world) => {
    const pull = await open(world, { files: { "app/main.tf": resource("cache") } });

    expect([pull.comment, ...pull.replies].join()).toContain("does not let `mira` plan `app`");
    expect(world.calls.filter(({ kind }) => kind === "state")).toEqual([]);
    expect(pull.gate.state).not.toBe("success");
    expect(world.deployments).toEqual([]);
  },
);

import { expect } from "@jest/globals";
import { onBothEngines, story } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { apply, approvedPull } from "../spine/app.js";
import { command, planned, runTrain, seat, station } from "../train/station.js";
import { withCloud } from "./cluster.js";

const CHECKS = `variable "password" {
  default   = "hunter2-zebra"
  sensitive = true
}

check "healthy" {
  data "cloud_lookup" "health" {
    key = "health"
  }

  assert {
    condition     = data.cloud_lookup.health.value == "up"
    error_message = "It is down, @tomas <img src=x> \`\\n# for \${nonsensitive(var.password)}"
  }
}
`;

onBothEngines(
  "a failing check block shows in the comment of an empty plan, and has a drift issue until it holds",
  { files: (world) => ({ "app/backend.tf": world.backend("app") }) },
  withCloud(async (world, cloud) => {
    cloud.lookups.health = "down";
    const pull = world.openPull({ files: { "app/checks.tf": CHECKS } });
    expect((await world.last()).result).toBe("no-changes");
    const told = "`check.healthy` fails, with `It is down, @tomas <img src=x> ' # for ***`.";
    expect(pull.comment).toContain(told);
    pull.merge("mira");
    await world.settle();

    expect(await check(world)).toMatchObject({ result: "drifted", outputs: { news: "true" } });
    const [issue] = world.issues;
    expect(issue.title).toBe("Failing checks in app");
    expect(issue.body).toContain(told);
    expect(issue.body).not.toContain("planlock apply");
    expect(world.everythingSent()).not.toContain("zebra");

    cloud.lookups.health = "up";
    expect((await command(world, issue, "plan")).result).toBe("no-drift");
    expect(issue.state).toBe("closed");
  }),
);

const LATE = `resource "terraform_data" "service" {
  input = "down"
}

check "up" {
  assert {
    condition     = terraform_data.service.output == "up"
    error_message = "It is \${terraform_data.service.output}"
  }
}
`;

onBothEngines(
  "a check that only the apply can judge is told after it",
  { files: (world) => ({ "app/backend.tf": world.backend("app") }) },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": LATE });
    expect(pull.comment).not.toContain("Failing checks");
    expect((await apply(world, pull)).result).toBe("applied");
    expect(pull.replies.at(-1)).toContain("`app`: `check.up` fails, with `It is down`.");
  },
);

story(
  "a train lands with such a check, and tells its riders as much as the repository allows",
  station({}, "plan: { show: addresses }\n"),
  async (world) => {
    const [pull] = await planned(world, { "app/late.tf": LATE });
    seat(world, pull);
    await runTrain(world);
    expect(pull.state).toBe("merged");
    expect(pull.replies.join()).toContain("`app`: `check.up` fails.");
  },
);

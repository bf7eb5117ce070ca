import { expect } from "@jest/globals";
import { onBothEngines } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { command } from "../train/station.js";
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

import { expect } from "@jest/globals";
import { approved, serverStack } from "./steps.js";
import { config, server, stack, story } from "./story.js";

story(
  "whoever asked Copilot for a pull request cannot be its approver",
  { files: { ...stack("app"), ...config({}) } },
  async (world) => {
    const pull = await approved(world, server("app", "small"));
    Object.assign(pull.record, { author: "copilot-swe-agent[bot]", assignees: ["tomas"] });
    expect(await world.command(pull, "mira", "apply")).toContain("`tomas` asked Copilot for the change");
  },
);

const owned = { ...serverStack("app"), ".github/CODEOWNERS": "/app/ @acme/platform\n" };

story("a drift issue mentions the members of the team that owns the stack", { files: owned }, async (world) => {
  world.hub.teams.platform = ["rana", "tomas"];
  world.workflows.added["teams-token"] = world.hub.issueToken({ members: "read" });
  await world.checkDrift();
  expect(world.issues[0].body).toContain("**Owner:** @acme/platform, @rana, @tomas");
});

const checks = [{ tag_query: "", approved: { enabled: true, require_completed_reviews: true } }];
const completed = { ...stack("app"), ...config({ apply_requirements: { checks } }) };

story("a review is awaited from a team that the token cannot see", { files: completed }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  pull.record.requestedTeams = ["platform"];
  expect(await world.command(pull, "mira", "apply")).toContain("still awaited from a team");
  expect(world.serverIn("app")).toBeUndefined();

  pull.record.requestedTeams = [];
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBe("small");
});

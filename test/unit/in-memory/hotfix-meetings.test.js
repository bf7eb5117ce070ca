// Where hotfixes and reverts meet modes, runs and each other.
import { expect } from "@jest/globals";
import * as people from "../../simulator/team/people.js";
import { approved, extra, landed, pushTo, rebuild, without } from "./steps.js";
import { server, story } from "./story.js";
import { filesWith, files, both, deploy, hotfix, start, open, approve, status } from "./day-two.js";

/** A hotfix that was refused, since another had the lock. That one is merged, and this one is approved after all. */
async function refusedHotfix(world, command) {
  await deploy(world, {}, command);
  const first = await open(world, extra("prod"));
  await hotfix(world, first);
  const pull = await open(world, both("large"));
  expect(await hotfix(world, pull)).toContain("Refused");
  first.merge("ines");
  await world.settle();
  pull.approve("tomas");
  await world.settle();
  return pull;
}

story("a refused hotfix can take the train", { files: filesWith({ mode: "train" }) }, async (world) => {
  const pull = await refusedHotfix(world, "queue");
  await world.command(pull, "ines", "queue");
  await world.command(pull, "ines", "queue");
  expect([pull.state, world.serverIn("prod")]).toEqual(["merged", "large"]);
});

for (const [mode, command] of [
  ["after-merge", ""],
  ["train", "queue"],
])
  story(`\`apply\` applies what a hotfix skipped, in ${mode} mode`, { files: filesWith({ mode }) }, async (world) => {
    await deploy(world, {}, command);
    const pull = await open(world, both("large"));
    await hotfix(world, pull);
    expect(pull.comment).toContain("comment `planlock apply` to apply that here first");
    pull.approve("tomas");
    await world.command(pull, "ines", "apply");
    expect(world.serverIn("dev")).toBe("large");
  });

story(
  "breaking glass only to skip stacks is told",
  {
    files: filesWith({
      notifications: [{ type: "webhook", url_env: "HOOK_URL", secret_env: "HOOK_SECRET", events: ["override"] }],
    }),
  },
  async (world) => {
    const pull = await approved(world, both("small"));
    await world.command(pull, "mira", "apply prod");
    await hotfix(world, pull);
    expect(pull.gate.state).toBe("success");
    expect(world.receivers.at("HOOK_URL").map(({ data }) => data.exception)).toEqual(["apply --break-glass"]);
  },
);

story("`rollback` on a pull request that is reverted already says so", { files }, async (world) => {
  await deploy(world);
  const pull = await landed(world, server("prod", "large"), "apply");
  await world.command(pull, "mira", "rollback");
  const revert = people.pullsOf(world).at(-1);
  revert.approve("tomas");
  await world.command(revert, "mira", "apply");
  revert.merge("mira");
  await world.settle();
  expect(await world.command(pull, "mira", "rollback")).toContain("there is nothing to revert");
});

story("a hotfix is told the issue of the run that has its lock", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, "run prod --replace terraform_data.server");
  const pull = await open(world, server("prod", "large"));
  expect(await hotfix(world, pull)).toContain(`\`planlock unlock prod\` on #${issue.number}`);
});

story("a second person's `rollback` is told of the open revert", { files }, async (world) => {
  await deploy(world);
  const pull = await landed(world, server("prod", "large"), "apply");
  await world.command(pull, "mira", "rollback");
  expect(await world.command(pull, "ines", "rollback")).toContain("reverts this pull request already");
});

story("a hotfix's comment warns of nothing in a stack that it skipped", { files }, async (world) => {
  await deploy(world, extra("dev"));
  const pull = await open(world, { ...without(extra("dev")), ...server("prod", "large") });
  expect(pull.comment).toContain("[!CAUTION]");
  await hotfix(world, pull);
  expect(pull.comment).not.toContain("[!CAUTION]");
});

for (const [closer, closesFirst] of [
  ["maya", true],
  ["maya", false],
  ["rex", true],
])
  story(
    `${closer === "maya" ? "whoever broke glass" : "a reader"} cannot sign off ${closesFirst ? "just before" : "after"} the ledger is lost`,
    { files },
    async (world) => {
      await deploy(world);
      const pull = await open(world, both("large"));
      await hotfix(world, pull);
      const [issue] = world.issues;
      if (closesFirst) issue.close(closer);
      await rebuild(world, pull);
      if (!closesFirst) issue.close(closer);
      await world.sweep();
      expect(issue.state).toBe("open");
      issue.close("tomas");
      await world.sweep();
      expect(issue.state).toBe("closed");
    },
  );

const MAYA_APPLIES = {
  access_control: {
    enabled: true,
    policies: [{ tag_query: "", plan: ["*"], apply: ["user:maya"], apply_force: ["user:maya"] }],
  },
};

for (const [mode, command] of [
  ["before-merge", "apply"],
  ["train", "queue"],
])
  story(
    `\`${command}\` from somebody who may not apply leaves a hotfix as it is`,
    { files: filesWith({ mode, ...MAYA_APPLIES }) },
    async (world) => {
      const first = await open(world, extra("prod"));
      await hotfix(world, first);
      const pull = await open(world, both("large"));
      expect(await hotfix(world, pull)).toContain("first in the queue");
      expect(await world.command(pull, "ines", command)).toMatch(/Refused|Not applied/);
      expect(await status(world)).toContain(`#${pull.number} waits for \`prod\` since`);
    },
  );

story("the issue of what a hotfix skipped offers a run, which applies it", { files }, async (world) => {
  await deploy(world);
  const pull = await open(world, both("large"));
  await hotfix(world, pull);
  pull.merge("ines");
  await world.settle();
  const reminder = world.issues.find(({ title }) => title.includes("without being applied"));
  expect(reminder.body).toContain("comment `planlock run dev` here");
  await world.command(reminder, "mira", "run dev");
  await approve(
    world,
    world.issues.find(({ title }) => title.startsWith("Run on")),
  );
  expect(world.serverIn("dev")).toBe("large");
});

for (const [mode, command] of [
  ["after-merge", ""],
  ["train", "queue"],
])
  story(
    `a rolled-back hotfix holds up no other change, in ${mode} mode`,
    { files: filesWith({ mode }) },
    async (world) => {
      await deploy(world, {}, command);
      const fix = await open(world, both("large"));
      await hotfix(world, fix);
      await world.command(fix, "maya", "rollback");
      pushTo(world, fix, both("medium"), "ines");
      await world.settle();
      await landed(world, extra("prod"), command);
      expect(world.cloud.live("prod")).toHaveProperty(["terraform_data.a"]);
    },
  );

story("a hotfix blames no commit that a train has applied", { files: filesWith({ mode: "train" }) }, async (world) => {
  await deploy(world, {}, "queue");
  const applied = world.tip.slice(0, 7);
  world.push(extra("prod"));
  expect(await hotfix(world, await open(world, server("prod", "large")))).not.toContain(applied);
});

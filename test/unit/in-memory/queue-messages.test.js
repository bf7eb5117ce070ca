// What a pull request is told while another is in its way.
import { expect } from "@jest/globals";
import { approved, extra, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const files = { ...serverStack("dev"), ...serverStack("prod") };

async function applied(world, edits) {
  const pull = await approved(world, edits);
  await world.command(pull, "mira", "apply");
  return pull;
}

story("a stack that is out of a command's reach is not taken for a typo", { files }, async (world) => {
  const pull = await applied(world, server("dev", "large"));
  const replyTo = (text) => world.command(pull, "mira", text);
  expect(await replyTo("plan prod")).toContain(
    "`prod` exists, but this pull request does not affect it. Choose from `dev`.",
  );
  expect(await replyTo("apply dev prod")).toContain("`prod` exists, but this pull request does not affect it.");
  expect(await replyTo("unlock prod")).toContain("`prod` exists, but #1 neither holds nor waits for it.");
  expect(await replyTo("rollback prod")).toContain("`prod` exists, but there is no apply to undo in it.");
  expect(await replyTo("adopt prod")).toContain("`prod` exists, but nobody else has a lock on it.");
  expect(await replyTo("plan prd")).toContain("No stack here matches `prd`");

  const docs = await approved(world, { "README.md": "# Hello\n" });
  expect(await world.command(docs, "mira", "plan prod")).toContain("does not affect it. Change a file of each stack");
});

story("a waiter for a free stack is told who is first, and why that one waits", { files }, async (world) => {
  await approved(world, server("dev", "large"));
  await approved(world, { ...extra("dev"), ...extra("prod") });
  const last = await approved(world, server("prod", "large"));
  expect(last.comment).toContain(
    "`prod` is free, but #2 is first for it and waits for `dev`, which #1 (by `mira`) holds.",
  );
});

story("breaking glass in the queue applies nothing, and names a way past it", { files }, async (world) => {
  const holder = await applied(world, extra("prod"));
  await approved(world, server("prod", "medium"));
  const urgent = await approved(world, server("prod", "large"));
  expect(await world.command(urgent, "mira", "apply")).toMatch(/### Not applied[^]*then give the command again/);

  const reply = await world.command(urgent, "maya", "apply --break-glass --reason outage");
  expect(reply).toMatch(/### Not applied[^]*#1 holds `prod`.*`planlock apply STACKS --break-glass --reason WHY`/);
  const hotfix = (what = "prod") => world.command(urgent, "maya", `apply ${what} --break-glass --reason outage`);
  await world.command(holder, "maya", /`planlock (unlock prod --force[^`]+)` on #1/.exec(await hotfix())[1]);
  // Reverting the holder's work is more than this pull request's own change.
  await hotfix(/apply ([0-9a-f]{8})/.exec(await hotfix())[1]);
  expect(world.serverIn("prod")).toBe("large");
});

for (const take of ["on-plan", "on-apply"]) {
  const settings = config({ locks: { take } });
  story(
    `${take}: a plan that undoes a colleague's work says so first`,
    { files: { ...files, ...settings } },
    async (world) => {
      await applied(world, extra("prod"));
      const { comment } = await approved(world, server("prod", "large"));
      expect(comment).toMatch(
        /would undo what #1 has applied[^]*will be destroyed, because #1 applied it and has not merged/,
      );
      expect(comment).not.toContain("no longer in the configuration");
    },
  );
}

const force = (world, pull) => world.command(pull, "maya", "unlock --force --reason outage");

story("a forced lock's issue closes once every stack matches its branch again", { files }, async (world) => {
  const first = await applied(world, { ...extra("dev"), ...extra("prod") });
  await force(world, first);
  const second = await applied(world, server("prod", "large"));
  second.merge("mira");
  await world.settle();
  const [issue] = world.issues;
  expect(issue.title).toContain("was forced");

  // Only `prod` has been put right. `dev` still has what the first applied, so its plan there is empty.
  await world.command(first, "mira", "plan");
  first.approve("tomas");
  await world.command(first, "mira", "apply");
  expect(world.issues).toHaveLength(1);
  first.merge("mira");
  await world.settle();
  expect(world.issues).toEqual([]);
  expect(issue.replies.at(-1)).toContain("matches its base branch again");
});

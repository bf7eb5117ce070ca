// What planlock says has been applied, and where.
import { expect } from "@jest/globals";
import { approved, extra, failing, landed, pushTo, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const stacks = { ...serverStack("dev"), ...serverStack("prod") };
const promoted = { ...stacks, ...config({ dirs: { prod: { promote_from: "dir:dev" } } }) };
const both = (edit) => ({ ...edit("dev"), ...edit("prod") });
const large = (dir) => server(dir, "large");
const short = (commit) => `\`${commit.slice(0, 7)}\``;

story("`status` names the merged tree that runs, and then the merge", { files: promoted }, async (world) => {
  const pull = await approved(world, both(large));
  world.push(extra("prod"));
  await world.settle();
  await world.command(pull, "mira", "plan");
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  const status = () => world.command(pull, "mira", "status");
  expect(await status()).toContain(`\`prod\` runs ${short(pull.head)} merged into ${short(world.tip)}, applied`);
  pull.merge("mira");
  await world.settle();
  expect(await status()).toContain(`\`prod\` runs ${short(world.tip)}, applied`);
});

story("only what no plan of dev had is pointed out in prod", { files: promoted }, async (world) => {
  const pull = await approved(world, { ...both(large), ...extra("prod") });
  expect(pull.comment).toContain("`prod` has changes that the plan of `dev` lacks: `create terraform_data.a`.");
  await world.command(pull, "mira", "apply dev");
  pushTo(world, pull, extra("dev"));
  await world.settle();
  pull.approve("tomas");
  await world.command(pull, "mira", "apply dev");
  expect(pull.comment).toContain("`dev` (applied)");
  expect(pull.comment).not.toContain("has changes that");
});

story("prod that catches up with dev has nothing pointed out", { files: promoted }, async (world) => {
  await landed(world, large("dev"), "apply");
  const { comment } = await approved(world, large("prod"));
  expect(comment).toContain("`dev` (no changes)");
  expect(comment).not.toContain("has changes that");
});

const afterMerge = { ...stacks, ...config({ mode: "after-merge" }) };
story(
  "a merge that is applied in part shows each stack's fate, and its issue",
  { files: afterMerge },
  async (world) => {
    const pull = await landed(world, { ...large("dev"), ...failing("prod") });
    expect(pull.comment).toContain("### Merged, and so far applied only to `dev`");
    expect(pull.comment).toMatch(/^\| `dev` .* Applied \|$/m);
    expect(pull.comment).toMatch(/^\| `prod` .* \*\*Apply failed\*\* \|$/m);
    expect(pull.comment).toContain(`#${world.issues[0].number} says what is outstanding`);
  },
);

story("a rollback of two stacks has a heading for each", { files: stacks }, async (world) => {
  await landed(world, both(large), "apply");
  const pull = await approved(world, both(extra));
  await world.command(pull, "mira", "apply");
  expect(await world.command(pull, "mira", "rollback")).toMatch(/### Rolled back[^]*#### dev\n[^]*#### prod\n/);
});

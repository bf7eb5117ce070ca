// Three pull requests change one stack. They are served in order, and each is planned by itself when its turn comes.
export const needs = ["tofu"];

export const files = (world) => ({ "app/backend.tf": world.backend("app") });

const deployedLocks = (world) =>
  world.deployments.filter(({ state }) => state !== "inactive").map(({ description }) => description);

export const play = (world, stage) => takeTurns(world, stage, () => deployedLocks(world));

/** `locks` gives the titles of the lock records that a person would see. */
export async function takeTurns(world, stage, locks) {
  const objects = () => Object.keys(world.resources("app")).sort();
  const expectHolder = ({ number }) =>
    stage.expect(`#${number} alone holds the lock`, locks(), [`#${number} holds the lock on app`]);
  const expectPlace = (pull, place, holder) =>
    stage.expect(
      `#${pull.number} is number ${place} in the queue for the lock of #${holder.number}`,
      pull.comment,
      new RegExp(`#${holder.number} holds \`app\`.*number ${place} in the queue`),
    );

  const open = (author, object) =>
    world.openPull({
      author,
      title: `Add a ${object}`,
      files: { [`app/${object}.tf`]: `resource "terraform_data" "${object}" {}\n` },
    });
  const apply = (pull) => {
    pull.approve("maya");
    pull.say(pull.author, "planlock apply");
    return stage.settle();
  };
  const merge = (pull) => {
    pull.merge();
    // The hand-over needs only the close event, so the story spares itself the run for the push to main.
    world.events.splice(0, Infinity, ...world.events.filter(({ name }) => name !== "push"));
    return stage.settle();
  };

  stage.step("Mira opens a pull request that adds a bucket. Maya approves, and Mira applies it.");
  const first = open("mira", "bucket");
  await stage.settle();
  await apply(first);
  expectHolder(first);

  stage.step("Before she merges, Tomas and Ines open pull requests on the same stack.");
  const second = open("tomas", "cache");
  const third = open("ines", "database");
  await stage.settle();
  expectHolder(first);
  expectPlace(second, 1, first);
  expectPlace(third, 2, first);
  stage.expect("Tomas is warned that his plan would undo Mira's work", second.comment, /would undo what #1.*bucket/);
  stage.expect("his plan is only for reading", second.comment, /\| Speculative/);

  stage.step("Mira merges. Nobody else does anything.");
  await merge(first);
  expectHolder(second);
  stage.expect("Tomas has a new plan, which leaves the bucket alone", second.gate.description, "Plan: 1 to add.");
  expectPlace(third, 1, second);

  stage.step("Tomas gets his plan approved, applies it and merges.");
  await apply(second);
  await merge(second);
  expectHolder(third);
  stage.expect("Ines has a new plan", third.gate.description, "Plan: 1 to add.");

  stage.step("Ines does the same.");
  await apply(third);
  await merge(third);
  stage.expect("no lock is left", locks(), []);
  stage.expect("all three changes are in the state", objects(), [
    "terraform_data.bucket",
    "terraform_data.cache",
    "terraform_data.database",
  ]);
}

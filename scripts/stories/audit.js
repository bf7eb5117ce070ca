// A month of changes, and an apply from a laptop. The history has them all, long after the artifacts have expired.
import { writeFileSync } from "node:fs";

export const needs = ["tofu"];

const DAY = 86_400_000;
const resource = (name, input) => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;

export const files = (world) => ({
  ".github/planlock.yml": "dashboard: true\ndirs:\n  dev: { tags: ['env:dev'] }\n  prod: { tags: ['env:prod'] }\n",
  "dev/backend.tf": world.backend("dev"),
  "prod/backend.tf": world.backend("prod"),
});

export async function play(world, stage) {
  const { laptop } = await import("../../test/world/laptop.js");
  const land = async (change) => {
    const pull = world.openPull(change);
    await world.settle();
    pull.approve("tomas");
    pull.say(change.author, "planlock apply");
    await world.settle();
    pull.merge(change.author);
    await world.settle();
    world.advance(9 * DAY);
    return world.tip("main");
  };

  stage.step("Mira gives dev and prod a queue. Nine days later Ines makes prod's larger.");
  const queue = resource("queue", "small");
  await land({ author: "mira", title: "Add a queue", files: { "dev/queue.tf": queue, "prod/queue.tf": queue } });
  const larger = await land({
    author: "ines",
    title: "Grow it",
    files: { "prod/queue.tf": resource("queue", "large") },
  });

  stage.step("Somebody adds a bastion to prod from a laptop, and tells nobody.");
  const theirs = await laptop(world);
  writeFileSync(theirs.path("prod", "bastion.tf"), resource("bastion", "open"));
  await theirs.engine(["init"], { dir: "prod" });
  await theirs.engine(["apply", "-auto-approve"], { dir: "prod" });
  world.advance(2 * DAY);

  stage.step("The next plan of prod notices.");
  const next = world.openPull({
    author: "mira",
    title: "Add a cache",
    files: { "prod/cache.tf": resource("cache", "small") },
  });
  await stage.settle();
  stage.expect(
    "its comment names the object",
    next.comment,
    /written outside planlock.*added `terraform_data.bastion`/,
  );
  const issue = world.issues.find(({ title }) => title.endsWith("outside planlock"));
  stage.expect("an issue has the time span", issue.body, /between \d{4}-.* and \d{4}-/);
  const dashboard = world.issues.find(({ title }) => title === "planlock dashboard");
  stage.expect("the dashboard begins with it", dashboard.body, /Needs a person\n\n- .*The state of `prod` was written/);

  stage.step("Every artifact expires. An auditor asks who changed prod that month, and what they changed.");
  for (const artifact of world.artifacts) artifact.expire();
  const auditor = await laptop(world);
  const month = new Date(world.hub.clock.now() - 30 * DAY).toISOString().slice(0, 10);
  const ask = async (...more) => (await auditor.planlock(["history", "env:prod", "--since", month, ...more])).stdout;
  stage.step(`$ planlock history env:prod --since ${month}\n${await ask()}`);
  const rows = JSON.parse(await ask("--json"));
  stage.expect(
    "it lists both applies and the laptop's",
    rows.map(({ by, changes: [{ action, address }] }) => `${by}: ${action} ${address}`),
    ["mira: create terraform_data.queue", "ines: update terraform_data.queue", "null: create terraform_data.bastion"],
  );
  stage.expect("an apply's commit is its merge", rows[1].commit, larger);
}

// A rollback that only undoes the apply runs at once. One that cannot bring data back is a plan like any other.
export const needs = ["tofu"];

const resource = (name, input) => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;

export const files = (world) => ({
  "app/backend.tf": world.backend("app"),
  "app/database.tf": resource("database", "orders"),
  "app/server.tf": resource("server", "small"),
});

export async function play(world, stage) {
  world.seed("app", { database: { input: "orders" }, server: { input: "small" } });
  const live = () =>
    Object.values(world.resources("app"))
      .map(({ input }) => input.value)
      .sort();
  const locks = () => world.deployments.filter(({ state }) => state !== "inactive").length;
  const say = (pull, by, text) => {
    pull.say(by, text);
    return stage.settle();
  };

  stage.step("Mira applies a larger server and a cache.");
  const changes = { "app/server.tf": resource("server", "large"), "app/cache.tf": resource("cache", "sessions") };
  const grow = world.openPull({ author: "mira", title: "Grow", files: changes });
  await stage.settle();
  grow.approve("tomas");
  await say(grow, "mira", "planlock apply");
  stage.expect("Mira's change is live", live(), ["large", "orders", "sessions"]);

  stage.step("It was a mistake, and she rolls it back.");
  await say(grow, "mira", "planlock rollback");
  stage.expect("the rollback is safe", grow.replies.at(-1), /Rolled back[^]*The rollback is safe: it makes 2 changes/);
  stage.expect("it needed no approval", live(), ["orders", "small"]);
  stage.expect("her pull request no longer counts as applied", grow.gate.state !== "success");
  stage.expect("the lock is free for the next pull request", locks(), 0);

  stage.step("Ines drops the database, and regrets that too.");
  const drop = world.openPull({ author: "ines", title: "Drop the database", files: { "app/database.tf": null } });
  await stage.settle();
  drop.approve("tomas");
  await say(drop, "ines", "planlock apply");
  await say(drop, "ines", "planlock rollback");
  const proposal = drop.replies.at(-1);
  stage.expect(
    "this rollback is unsafe, and says why",
    proposal,
    /terraform_data\.database.*Unsafe.*comes back without its data/,
  );
  stage.expect("it says what no rollback undoes", proposal, /What no rollback undoes[^]*database` was destroyed/);
  stage.expect("nothing is applied", live(), ["small"]);

  stage.step("Tomas has a backup to restore, and approves the plan by its id.");
  await say(drop, "tomas", /planlock apply [0-9a-f]{8}/.exec(proposal)[0]);
  stage.expect("there is a database again", live(), ["orders", "small"]);
  stage.expect("nobody holds a lock", locks(), 0);
}

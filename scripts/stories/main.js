// A pull request takes the lock and shows its plan, a colleague approves, the saved plan is applied, the merge unlocks.
export const needs = ["tofu"];

const database = (version) => `resource "terraform_data" "database" {
  triggers_replace = "postgres-${version}"
}
`;

export const files = (world) => ({ "app/backend.tf": world.backend("app"), "app/main.tf": database(15) });

export async function play(world, stage) {
  world.seed("app", { database: { triggers_replace: "postgres-15" } });
  const version = () => world.resources("app")["terraform_data.database"].triggers_replace.value;
  const locks = () => world.deployments.filter(({ state }) => state !== "inactive").length;

  stage.step("Mira opens a pull request that upgrades the database and adds a cache.");
  const pull = world.openPull({
    author: "mira",
    title: "Upgrade the database",
    files: { "app/main.tf": `${database(16)}\nresource "terraform_data" "cache" {\n  input = "small"\n}\n` },
  });
  await stage.settle();
  stage.expect(
    "the comment warns of the replacement",
    pull.comment,
    /\[!(WARNING|CAUTION)\][^]*terraform_data\.database/,
  );
  stage.expect("the pull request holds the lock", locks(), 1);
  stage.expect("the gate is shut", pull.gate.state, "pending");
  stage.expect("the database is untouched", version(), "postgres-15");

  stage.step("Tomas approves. Mira comments `planlock apply`, and another runner applies the saved plan.");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("the database is upgraded", version(), "postgres-16");
  stage.expect("the cache exists", "terraform_data.cache" in world.resources("app"));
  const record = new RegExp(`Applied \`app\`.* at \`${pull.head.slice(0, 7)}\` by @mira, approved by @tomas`);
  stage.expect("the comment says what was applied, by whom and at which commit", pull.comment, record);
  stage.expect("the gate is open", pull.gate.state, "success");
  stage.expect("the lock is kept until the merge", locks(), 1);

  stage.step("Mira merges.");
  pull.merge("mira");
  await stage.settle();
  stage.expect("the lock is released", locks(), 0);
}

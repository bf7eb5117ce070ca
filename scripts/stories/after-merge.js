// The merge applies. A new plan that is the reviewed one needs no new approval, and one that only looks like it is stopped.
export const needs = ["tofu"];

const resource = (name, input) => `resource "terraform_data" "${name}" {\n  input = ${input}\n}\n`;
const audience = (who) => `locals {\n  audience = "${who}"\n}\n`;

export const files = (world) => ({
  ".github/planlock.yml": "mode: after-merge\n",
  "app/backend.tf": world.backend("app"),
  "app/locals.tf": audience("staff"),
});

export async function play(world, stage) {
  const objects = () => Object.keys(world.resources("app")).map((address) => address.split(".")[1]);
  const open = (author, title, file, code) => world.openPull({ author, title, files: { [`app/${file}.tf`]: code } });
  // A merge's push does all the work, so the story spares itself the run for the close event.
  const settlePush = () => {
    world.events.splice(0, Infinity, ...world.events.filter(({ name }) => name === "push"));
    return stage.settle();
  };

  stage.step("Mira adds a cache. Ines adds a bucket, and a grant whose text is known only after the apply.");
  const cache = open("mira", "Add a cache", "cache", resource("cache", '"small"'));
  const grant = open(
    "ines",
    "Share a bucket",
    "grant",
    `${resource("bucket", '"files"')}\n${resource("grant", '"${terraform_data.bucket.id}:${local.audience}"')}`,
  );
  const queue = open("tomas", "Add a queue", "queue", resource("queue", '"jobs"'));
  await stage.settle();
  stage.expect("a plan that succeeded opens the gate", cache.gate.state, "success");
  stage.expect("nobody holds a lock", world.deployments.length, 0);

  stage.step("Maya approves both, and Tomas's queue too. Tomas merges first, and then Mira.");
  for (const pull of [cache, grant, queue]) pull.approve("maya");
  queue.merge();
  await settlePush();
  stage.expect("the queue is applied", objects(), ["queue"]);
  cache.merge("mira", "squash");
  await settlePush();
  stage.expect("the unrelated merge cost Mira no new approval", objects(), ["cache", "queue"]);
  stage.expect("her pull request says so", cache.comment, /Merged, and applied[^]*approved by @maya/);

  stage.step("Tomas pushes a wider audience to main. No object uses it yet. Then Ines merges.");
  world.push("main", { "app/locals.tf": audience("everyone") }, { by: "tomas" });
  grant.merge("ines", "rebase");
  world.events.splice(0, world.events.length - 1);
  await settlePush();
  const [issue] = world.issues;
  stage.expect("the new plan, which reads like the reviewed one, is stopped", objects(), ["cache", "queue"]);
  stage.expect("an issue names what differs", issue.body, /not the reviewed one.*terraform_data\.grant/);

  stage.step("Maya decides that this is right, and approves the new plan by its id.");
  issue.say("maya", /planlock apply [0-9a-f]{8}/.exec(issue.body)[0]);
  await stage.settle();
  stage.expect("the grant is applied", world.resources("app")["terraform_data.grant"].input.value, /:everyone$/);
  stage.expect("the issue is closed", issue.state, "closed");
}

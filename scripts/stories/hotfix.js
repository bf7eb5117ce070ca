// A fix for prod waits behind a colleague's lock on dev. One command applies it, and leaves her work alone.
export const needs = ["tofu"];

const resource = (name, input) => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;
const environment = (world, name) => ({
  [`${name}/backend.tf`]: world.backend(name),
  [`${name}/main.tf`]: 'module "app" {\n  source = "../modules/app"\n}\n',
});

export const files = (world) => ({
  ".github/planlock.yml": "promotion: [dev, prod]\n",
  ...environment(world, "dev"),
  ...environment(world, "prod"),
});

export async function play(world, stage) {
  const live = (name) =>
    Object.values(world.resources(name))
      .map(({ input }) => input.value)
      .sort();
  const say = (pull, by, text) => {
    pull.say(by, text);
    return stage.settle();
  };
  const applied = async (change) => {
    const pull = world.openPull({ author: "mira", ...change });
    await stage.settle();
    pull.approve("tomas");
    await say(pull, "mira", "planlock apply");
    return pull;
  };

  stage.step("A module gives dev and prod a timeout.");
  const first = await applied({ title: "Add a timeout", files: { "modules/app/main.tf": resource("timeout", "1s") } });
  first.merge("mira");
  await stage.settle();

  stage.step("Mira tries a cache in dev. She has applied it, and has not merged it.");
  const cache = await applied({ title: "Try a cache", files: { "dev/cache.tf": resource("cache", "sessions") } });

  stage.step("Prod is timing out. Ines's fix is in the module, so it waits for dev.");
  const fix = world.openPull({
    author: "ines",
    title: "Wait longer",
    files: { "modules/app/main.tf": resource("timeout", "30s") },
  });
  await stage.settle();
  stage.expect("the fix is in the queue", fix.comment, new RegExp(`Waiting for the lock: #${cache.number} holds`));

  stage.step("Maya, a maintainer, reads the plan for prod and breaks glass.");
  await say(fix, "maya", "planlock apply prod --break-glass --reason checkout is timing out");
  stage.expect("prod has the fix", live("prod"), ["30s"]);
  stage.expect("dev still has Mira's work", live("dev"), ["1s", "sessions"]);
  stage.expect("the fix can be merged", fix.gate.state, "success");

  stage.step("Ines merges it.");
  fix.merge("ines");
  await stage.settle();
  const titled = (pattern) => world.issues.find(({ title }) => pattern.test(title));
  stage.expect("an issue says that dev is outstanding", titled(/merged without being applied/).body, /- `dev`/);

  stage.step("The next morning Tomas checks the hotfix, and signs it off by closing its issue.");
  const signOff = titled(/^Sign off/);
  stage.expect("that issue has the reason", signOff.body, /checkout is timing out/);
  signOff.close("tomas");
  world.schedule();
  await stage.settle();
  stage.expect("it stays closed", signOff.state, "closed");
  stage.expect("nothing is left to sign off", world.ledger().signOffs === undefined);
}

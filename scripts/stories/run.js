// Without a pull request: a sick server is replaced, and a stack is parked and brought back.
export const needs = ["tofu"];

export const files = (world) => ({
  "app/backend.tf": world.backend("app"),
  "app/server.tf": 'resource "terraform_data" "server" {\n  input = "small"\n}\n',
});

export async function play(world, stage) {
  world.seed("app", { server: { input: "small" } });
  const serverId = () => world.resources("app")["terraform_data.server"]?.id;
  const run = async (command) => {
    world.dispatch({ command }, { by: "mira" });
    await stage.settle();
    return world.issues.findLast(({ title }) => title.startsWith("Run on main"));
  };
  const approve = (issue, by) => {
    issue.say(by, /planlock apply [0-9a-f]{8}/.exec(issue.body)[0]);
    return stage.settle();
  };
  const sick = serverId();

  stage.step("The server is sick, and no code has to change. Mira runs the workflow by hand.");
  const replacing = await run("run app --replace terraform_data.server");
  stage.expect("an issue shows the plan", replacing.body, /Plan: 1 to replace/);

  stage.step("She tries to approve it herself.");
  await approve(replacing, "mira");
  stage.expect("that is refused", replacing.replies.at(-1), /needs an approval/);
  stage.expect("the server is still the sick one", serverId(), sick);

  stage.step("Tomas reads the plan, and approves it by its id.");
  await approve(replacing, "tomas");
  stage.expect("there is a new server", ![sick, undefined].includes(serverId()));
  stage.expect("the issue is closed", replacing.state, "closed");

  stage.step("Nobody needs the stack for a while, so they park it.");
  await approve(await run("run app --destroy"), "tomas");
  stage.expect("the server is gone", serverId() === undefined);
  const check = await world.run(world.schedule(), { action: "drift-check" });
  stage.expect("that is no drift", check.summary, /^Parked: `app`/);

  stage.step("Another run brings it back.");
  await approve(await run("run app"), "tomas");
  stage.expect("there is a server again", serverId() !== undefined);
  stage.expect("nobody holds a lock", world.ledger().locks, {});
}

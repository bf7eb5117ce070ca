import { story } from "../../world/story.js";
import { A, B, command, deliver, directories, environment, ENVIRONMENTS } from "./workflows.js";
import { introduce, live, locks, resource, WORKFLOW } from "./workflows.js";

const LARGE = 'size = "large"\n';
const tagIn = (text) => /planlock retire ([0-9a-f]{8})/.exec(text)[1];

story("two environments of one directory share a gate", ENVIRONMENTS, async (world) => {
  const [dev, prod] = [environment(world, "dev"), environment(world, "prod")];
  await introduce(world, dev, prod);
  const pull = world.openPull({ files: { "app/dev.tfvars": 'size = "medium"\n', "app/prod.tfvars": LARGE } });
  await deliver(world, "pull_request", dev, prod);
  const [ofDev, ofProd] = [pull.comment, ...pull.replies];
  expect([ofDev, ofProd]).toEqual([
    expect.stringMatching(/dev\.tfvars.*"medium"/s),
    expect.stringMatching(/prod\.tfvars.*"large"/s),
  ]);

  pull.approve("tomas");
  const [, id] = /as `([0-9a-f]{8})`/.exec(ofDev);
  expect(await command(world, pull, `apply ${id}`, prod, dev)).toEqual(["ignored", "applied"]);
  expect(pull.gate).toEqual({ state: "pending", description: expect.stringMatching(/prod\.tfvars: Plan: 1 to add/) });
  expect(await command(world, pull, "apply", dev, prod)).toEqual(["ignored", "applied"]);
  expect([live(world, "dev"), live(world, "prod"), pull.gate.state]).toEqual(["medium", "large", "success"]);
  expect(JSON.stringify(world.ledger())).not.toContain(world.stateBackend.address("prod"));

  pull.merge();
  await deliver(world, "pull_request", prod);
  expect(locks(world)).toEqual(["app"]);
  world.schedule();
  await deliver(world, "schedule", dev);
  expect([locks(world), world.issues]).toEqual([[], []]);
});

story("the gate waits only for workflows that a change may affect", directories(), async (world) => {
  await introduce(world, A, B);
  const pull = world.openPull({ files: { "a/remark.tf": "# Nothing to apply.\n" } });
  await deliver(world, "pull_request", A);
  expect(pull.gate.state).toBe("success");

  pull.push({ "b/main.tf": resource('"new"') });
  await deliver(world, "pull_request", A);
  expect(pull.gate).toEqual({ state: "pending", description: expect.stringMatching(/for b\. If .* planlock plan/) });
  expect(await command(world, pull, "plan b", A, B)).toEqual(["ignored", "planned"]);

  // The workflow of `b` is removed.
  expect(locks(world)).toEqual(["b"]);
  await command(world, pull, `retire ${tagIn(pull.comment)} --reason it is removed`, A);
  expect([pull.gate.state, locks(world)]).toEqual(["success", []]);
});

story("two workflows that would change one state shut the gate", ENVIRONMENTS, async (world) => {
  const [dev, prod] = [environment(world, "dev", "shared"), environment(world, "prod", "shared")];
  const pull = world.openPull({ files: { "app/dev.tfvars": 'size = "medium"\n', "app/prod.tfvars": LARGE } });
  await deliver(world, "pull_request", dev, prod);
  // The first run knew of no stack that is given `prod.tfvars`.
  await deliver(world, "workflow_dispatch", dev);
  expect(pull.gate).toEqual({ state: "failure", description: expect.stringContaining("Two workflows plan the state") });

  pull.approve("tomas");
  expect(await command(world, pull, "apply", dev)).toEqual(["refused"]);
  await command(world, pull, `retire ${tagIn(pull.replies.at(-1))} --reason one is enough`, dev);
  pull.push({ "app/prod.tfvars": null });
  await deliver(world, "pull_request", dev);
  pull.approve("tomas");
  expect(await command(world, pull, "apply", dev)).toEqual(["applied"]);
  expect([live(world, "shared"), pull.gate.state]).toEqual(["medium", "success"]);
});

story("a workflow whose inputs are edited keeps its pull requests", ENVIRONMENTS, async (world) => {
  const [before, after] = [environment(world, "dev", "app"), environment(world, "prod", "app")];
  world.push("main", { [WORKFLOW]: "# With dev.tfvars.\n" });
  const pull = world.openPull({ files: { "app/main.tf": `variable "size" {}\n\n${resource('"large"')}` } });
  await deliver(world, "pull_request", before);

  world.push("main", { [WORKFLOW]: "# With prod.tfvars.\n" });
  await deliver(world, "push", after);
  pull.approve("tomas");
  expect(await command(world, pull, "apply", after)).toEqual(["applied"]);
  expect([live(world, "app"), pull.gate.state, world.ledger().scopes.length]).toEqual(["large", "success", 1]);
});

story("a rebuilt ledger gives each workflow its own locks back", directories(), async (world) => {
  const pull = world.openPull({ files: { "a/main.tf": resource('"a"'), "b/main.tf": resource('"b"') } });
  await deliver(world, "pull_request", A, B);
  world.deleteLedger();
  expect(await command(world, pull, "rebuild --reason it was deleted", B, A)).toEqual(["done", "ignored"]);
  expect(await command(world, pull, "plan", A, B)).toEqual(["planned", "planned"]);
  expect([locks(world).sort(), world.ledger().queue, pull.gate.state]).toEqual([["a", "b"], [], "pending"]);
});

// A rollback and its revert follow a stack that was moved, and one whose settings changed with it.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import * as people from "../../simulator/team/people.js";
import { approved, failing, landed, serverStack, settleWith, without } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const afterMerge = { ...stack("net"), ...config({ mode: "after-merge" }) };
const move = { ...without(serverStack("app")), ...serverStack("web", "large", "app") };
const split = "split-jobs.yml";

/** Rolls the branch's issue back, and returns the approved revert. */
async function revertOf(world) {
  await world.command(world.issues[0], "mira", "rollback");
  const revert = people.pullsOf(world).at(-1);
  revert.approve("tomas");
  return revert;
}

story("the revert of a move removes the new directory", { files: afterMerge }, async (world) => {
  await landed(world, serverStack("app"));
  await landed(world, { ...move, ...failing("web") });
  (await revertOf(world)).merge("mira");
  await world.settle();
  expect(code.dirsOf(world.objects.filesOf(world.tip)).sort()).toEqual(["app", "net"]);
});

story("the revert of a deletion brings the stack's settings back", { files: afterMerge }, async (world) => {
  const files = { "app/backend.tf": code.backend(), ...server("app", "small") };
  const dirs = { app: { environments: { qa: { backend_config: { prefix: "qa" } } } } };
  await landed(world, { ...files, ...config({ mode: "after-merge", dirs }) });
  (await approved(world, { ...without(files), ...config({ mode: "after-merge" }) }, "destroy app@qa")).merge("mira");
  await settleWith(world, "is refused by the cloud");
  (await revertOf(world)).merge("mira");
  await world.settle();
  expect([world.cloud.objects.size, world.issues.length]).toEqual([1, 0]);
});

story("the revert of a new var file can be merged", { files: afterMerge }, async (world) => {
  const sized = `${code.variable("size", 'default = "small"')}\n${code.resource("server", "var.size")}`;
  await landed(world, { ...stack("app"), "app/server.tf": sized });
  const settings = config({ mode: "after-merge", dirs: { app: { var_files: ["big.tfvars"] } } });
  await landed(world, { ...failing("app"), "app/big.tfvars": 'size = "large"\n', ...settings });
  expect((await revertOf(world)).gate.state).toBe("success");
});

story("split jobs roll a pull request's move back", { files: stack("net"), example: split }, async (world) => {
  await landed(world, serverStack("app"), "apply");
  const pull = await approved(world, move);
  for (const command of ["apply", "rollback"]) await world.command(pull, "mira", command);
  expect(world.serverIn("app")).toBe("small");
});

for (const [name, mode, command] of [
  ["split jobs roll a merge's move back", "after-merge"],
  ["split jobs roll a train's move back", "train", "queue"],
]) {
  const files = { ...stack("net"), ...config({ mode, rollback: { auto: false } }) };
  story(name, { files, example: split }, async (world) => {
    await landed(world, serverStack("app"), command);
    await landed(world, { ...move, ...failing("web") }, command);
    await world.command(world.issues[0], "mira", "rollback");
    expect(world.serverIn("app")).toBe("small");
  });
}

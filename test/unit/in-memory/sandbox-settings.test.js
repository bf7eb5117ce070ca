// A sandbox is destroyed with the settings that it was last built with.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import { approved, extra, pushTo, serverStack } from "./steps.js";
import { config, story } from "./story.js";

const needsSize = code.variable("size", 'description = "x"');
const sandbox = (more) => config({ sandbox: { tag_query: "dir:app", ...more } });
story(
  "a sandbox is destroyed after it got a variable",
  { files: { ...serverStack("app"), ...sandbox() } },
  async (world) => {
    const pull = await approved(world, extra("app"), "sandbox");
    world.push(sandbox({ env: { TF_VAR_size: "tiny" } }));
    pushTo(world, pull, { ...extra("app", "var.size"), "app/size.tf": needsSize });
    await world.settle();
    pull.close("mira");
    await world.sweep();
    expect([world.cloud.objects.size, world.issues.length]).toEqual([0, 0]);
  },
);

const withVarFile = (name) => ({ [`app/${name}`]: 'size = "tiny"\n', ...sandbox({ var_files: [name] }) });
const sized = {
  ...serverStack("app"),
  "app/size.tf": code.variable("size", 'default = "big"'),
  ...withVarFile("sb.tfvars"),
};
story("a sandbox is destroyed after its var file was renamed", { files: sized }, async (world) => {
  const pull = await approved(world, extra("app"), "sandbox");
  world.push({ "app/sb.tfvars": null, ...withVarFile("sandbox.tfvars") });
  pushTo(world, pull, extra("app", '"2"'));
  await world.settle();
  pull.close("mira");
  await world.sweep();
  expect([world.cloud.objects.size, world.issues.length]).toEqual([0, 0]);
});

story(
  "a destroyed sandbox leaves no state in the ledger",
  { files: { ...serverStack("app"), ...sandbox() } },
  async (world) => {
    const pull = await approved(world, extra("app"), "sandbox");
    const [key] = Object.entries(world.storedLedger.locks).find(([, { holder }]) => holder.startsWith("sandbox"));
    expect(world.storedLedger.states).toHaveProperty([key]);
    pull.close("mira");
    await world.sweep();
    expect(JSON.stringify(world.storedLedger)).not.toContain(key);
  },
);

// What GitHub can do after an apply has begun.
import { expect } from "@jest/globals";
import { Keyring } from "../../../src/core/adapters/vault/keyring.js";
import { PERMISSIONS } from "../../world/defaults.js";
import { story } from "../../world/story.js";

const files = (world) => ({ "app/backend.tf": world.backend("app") });

async function askedToApply(world) {
  const pull = world.openPull({ files: { "app/main.tf": 'resource "terraform_data" "a" {}\n' } });
  await world.last();
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  return pull;
}

story("the job's token takes over from an App's that expires during the apply", { files }, async (world) => {
  const pull = await askedToApply(world);
  world.faults.intercept("state/write", ({ perform }) => (world.advance(3_700_000), perform()));

  const run = await world.last({ inputs: { "github-token": world.appToken(PERMISSIONS) } });

  expect([run.result, pull.gate.state]).toEqual(["applied", "success"]);
  const refused = world.calls.filter(({ status, kind }) => status === 401 && kind !== "state");
  expect(new Set(refused.map(({ kind }) => kind === "git"))).toEqual(new Set([true, false]));
});

story("a state that could not be saved outlives a re-run", { files }, async (world) => {
  const pull = await askedToApply(world);
  world.stateBackend.refuseWrites = true;
  const run = await world.last();
  expect(pull.replies.at(-1)).toMatch(/If it is gone, copy[^]*Do not re-run this run/);

  await run.rerun();

  expect(world.artifacts.filter(({ name }) => name.includes("errored-state"))).toEqual([]);
  const [, base64] = /Sealed errored.tfstate of app:\n(\S+)/.exec(run.log);
  const { data } = Keyring.from(world.key).unseal(Buffer.from(base64, "base64"));
  expect(JSON.parse(data).resources).toMatchObject([{ name: "a" }]);
});

import { expect } from "@jest/globals";
import { Artifacts } from "../../../src/core/adapters/vault/artifacts.js";
import { sha256 } from "../../../src/core/domain/digest.js";
import { story } from "../../world/story.js";
import { clientOf } from "./client.js";

const files = (world) => ({ "app/backend.tf": world.backend("app") });
const resource = (name) => ({ "app/main.tf": `resource "terraform_data" "${name}" {}\n` });

story("a failed transfer of an artifact is tried again, or explained", { files }, async (world) => {
  world.faults.inject("blob/upload", "rate-limit");
  world.faults.inject("artifact/CreateArtifact", "lost-reply", { skip: 2 });
  const pull = world.openPull({ files: resource("a") });
  const run = await world.last();
  expect([run.result, world.faults.count]).toEqual(["planned", 2]);

  const artifact = world.artifacts.find(({ listed }) => listed);
  const [[file, data]] = Object.entries(artifact.files);
  const retrieve = () =>
    new Artifacts(clientOf(world), {}, world.dir).retrieve({
      run: run.id,
      artifact: artifact.id,
      file,
      sha256: sha256(data),
    });
  expect((await retrieve()).kind).toBe("found");
  world.faults.inject("blob/download", "error-before", { status: 404 });
  expect(await retrieve()).toEqual({ kind: "missing" });
  world.faults.inject("blob/download", "error-before", { status: 403 });
  await expect(retrieve()).rejects.toThrow("An artifact could not be downloaded (status 403).");

  world.settings.artifactQuota = 1;
  pull.push(resource("b"));
  expect((await world.last()).summary).toMatch(/could not be uploaded \(.*storage quota.*\)\. Raise the budget/);
  expect(pull.replies.at(-1)).toContain("Raise the budget");
  expect(pull.gate.state).toBe("error");
});

story(
  "an artifact is downloaded through the proxy, although the API is reached without one",
  { files },
  async (world) => {
    const pull = world.openPull({ files: resource("a") });
    await world.last();
    pull.approve("tomas");

    const elsewhere = { status: 302, headers: { location: "https://blobs.host.invalid/plans.zip" } };
    world.faults.intercept("actions/download-artifact", () => elsewhere, { times: Infinity });
    pull.say("mira", "planlock apply");

    expect((await world.last()).summary).toContain("An artifact could not be downloaded (no answer).");
    expect(new Set(world.violations.splice(0))).toEqual(
      new Set(["CONNECT blobs.host.invalid:443 would have left this machine."]),
    );
  },
);

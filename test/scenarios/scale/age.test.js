// Cost follows the change, and not the repository's age.
import { randomBytes } from "node:crypto";
import { expect } from "@jest/globals";
import { LabelledIssues } from "../../../src/core/adapters/github/issues.js";
import { BOT } from "../../fake-github/model/hub.js";
import { createIssue } from "../../fake-github/model/issues.js";
import { story } from "../../world/story.js";
import { clientOf } from "../github/client.js";

const lines = (first, last) => `# ${first}\n\n\n\n\n\nresource "terraform_data" "a" {}\n\n\n\n\n\n# ${last}\n`;
const files = (world) => ({ "app/backend.tf": world.backend("app"), "app/main.tf": lines(1, 1) });

story("a deleted file is never downloaded, and an old file that a merge needs is", { files }, async (world) => {
  world.push("main", { "dump.bin": randomBytes(2_000_000) });
  const pull = world.openPull({ files: { "app/main.tf": lines(2, 1) } });
  world.openPull({ files: { "README.md": "# Another pull request that still has the file\n" } });
  await world.settle();
  world.push("main", { "dump.bin": null, "app/main.tf": lines(1, 2) });

  let bytes = 0;
  const weigh = async ({ perform }) => {
    const answer = await perform();
    bytes += answer.body?.length ?? 0;
    return answer;
  };
  world.faults.intercept("git/fetch", weigh, { times: Infinity });
  // A fetch of single files is tried again like any other.
  world.faults.random({ seed: 1, rate: 0.3, kinds: ["error-before"], match: "git/fetch" });
  const runs = [await world.last()];
  for (const command of ["plan", "apply"]) {
    pull.say("mira", `planlock ${command}`);
    runs.push(await world.last());
    pull.approve("tomas");
  }

  expect(runs.map(({ result }) => result)).toEqual(["done", "planned", "applied"]);
  expect(world.faults.count).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(200_000);
});

story("issues that were closed long ago are not listed", { needs: [] }, async (world) => {
  const open = (marker) =>
    createIssue(world.hub, BOT, { title: marker, body: `<!-- planlock:issue v1 ${marker} -->`, labels: ["planlock"] });
  open("old-and-open");
  for (let count = 0; count < 400; count++) open(`old-${count}`).state = "closed";
  world.advance(40 * 24 * 3_600_000);
  open("just-closed").state = "closed";

  const client = clientOf(world);
  const issues = await new LabelledIssues(client, { name: "planlock" }, "issue").list();

  expect(issues.map(({ marker }) => marker)).toEqual(["just-closed", "old-and-open"]);
  expect(world.calls).toHaveLength(3);
});

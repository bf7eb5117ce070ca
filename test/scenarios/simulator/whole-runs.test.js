// The simulator's runner, disk, artifacts and GitHub client, together: people see the same as with the real ones.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { FILES, playShared } from "./shared-story.js";

const IN_MEMORY = fileURLToPath(new URL("play-in-memory.js", import.meta.url));

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  const options = { backend: "gcs", files: FILES, ...(example === "split-jobs.yml" && { example }) };
  story(`a story with ${example} is the same in the simulator`, options, async (world) => {
    const simulated = JSON.parse(execFileSync(process.execPath, [IN_MEMORY, world.dir, example], { encoding: "utf8" }));
    const real = await playShared({
      hub: world.hub,
      openPull: (author, files) => world.openPull({ author, files }),
      settle: async () => (await world.settle()).flatMap((run) => (run.jobs ?? [run]).map(({ result }) => result)),
    });
    expect(simulated).toEqual(JSON.parse(JSON.stringify(real)));
    expect(real.seen.at(-1).results).toContain("apply-failed");
  });
}

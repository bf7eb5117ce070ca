// Plays the main story as examples/one-job.yml, and prints each run's result. Start it in a new network namespace.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { Stage } from "../../../scripts/demo/stage.js";
import { files, play } from "../../../scripts/stories/main.js";
import { startWorld } from "../../world/index.js";

execFileSync("ip", ["link", "set", "lo", "up"]);

const workflow = fileURLToPath(new URL("../../../examples/one-job.yml", import.meta.url));
const { on, jobs } = parse(readFileSync(workflow, "utf8"));
// act ignores event types and permissions, so the fake is given the file's. The merge's push would start an idle run.
const permissions = { "id-token": "none", ...jobs.planlock.permissions };
const world = await startWorld({ files, workflow, on: { ...on, push: { branches: [] } }, permissions, node: 20 });
try {
  await play(world, new Stage(world));
  console.log(JSON.stringify(world.runs.map(({ code, result }) => [code, result])));
} catch (error) {
  console.error(world.runs.at(-1)?.log);
  throw error;
} finally {
  await world.close();
}

// Takes one change through examples/trunk.yml, and prints what came of it. Start it in a new network namespace.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { startWorld } from "../../world/index.js";
import { marker } from "../monorepo/marker.js";
import { running, trunk } from "./trunk.js";

execFileSync("ip", ["link", "set", "lo", "up"]);

const workflow = fileURLToPath(new URL("../../../examples/trunk.yml", import.meta.url));
const { on, permissions } = parse(readFileSync(workflow, "utf8"));
// act ignores event types and permissions, so the fake is given the file's.
const world = await startWorld({
  files: trunk,
  workflow,
  on,
  permissions: { "id-token": "none", ...permissions },
  node: 20,
});
try {
  const pull = world.openPull({ files: { "app/cache.tf": marker("cache") } });
  await world.last();
  const beforeMerge = running(world);
  pull.approve("tomas");
  pull.merge();
  await world.last();

  const deployments = world.deployments.flatMap(({ environment, state }) =>
    environment === "planlock" ? [] : `${environment} ${state}`,
  );
  const codes = world.runs.map(({ code }) => code);
  if (codes.some(Boolean)) console.error(world.runs.map(({ log }) => log).join("\n"));
  console.log(JSON.stringify({ codes, beforeMerge, afterMerge: running(world), deployments }));
} finally {
  await world.close();
}

// Plans and applies one stack as examples/split-jobs.yml, and prints what came of it. Start it in a new network namespace.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { startWorld } from "../../world/index.js";
import { addresses, apply, change, files } from "../spine/app.js";

execFileSync("ip", ["link", "set", "lo", "up"]);

const workflow = fileURLToPath(new URL("../../../examples/split-jobs.yml", import.meta.url));
const world = await startWorld({ files, workflow });
try {
  const pull = world.openPull({ files: change });
  const seen = ({ code, log }) => {
    if (code !== 0) throw new Error(log);
    return { gate: pull.gate?.state, resources: addresses(world) };
  };
  const planned = seen(await world.last());
  pull.approve("tomas");
  console.log(JSON.stringify([planned, seen(await apply(world, pull))]));
} finally {
  await world.close();
}

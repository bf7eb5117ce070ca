// Checks a drifted stack as examples/drift.yml, and prints what came of it. Start it in a new network namespace.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { PERMISSIONS } from "../../world/defaults.js";
import { startWorld } from "../../world/index.js";
import { stateOf } from "../../world/seed.js";

execFileSync("ip", ["link", "set", "lo", "up"]);

const MAIN = 'resource "local_file" "motd" {\n  filename = "motd"\n  content  = "hello"\n}\n';
// The state has the file and the runner does not, so it was deleted outside.
const MOTD = {
  ...{
    mode: "managed",
    type: "local_file",
    name: "motd",
    provider: 'provider["registry.opentofu.org/hashicorp/local"]',
  },
  instances: [{ schema_version: 0, attributes: { id: "motd", filename: "motd", content: "hello" } }],
};
const files = (world) => ({ "app/backend.tf": world.backend("app"), "app/main.tf": MAIN });

const workflow = fileURLToPath(new URL("../../../examples/drift.yml", import.meta.url));
const { on, jobs } = parse(readFileSync(workflow, "utf8"));
// act ignores permissions, so the fake is given the file's.
const none = Object.fromEntries(Object.keys(PERMISSIONS).map((name) => [name, "none"]));
const permissions = { ...none, ...jobs.drift.permissions };
const world = await startWorld({ files, workflow, on, permissions, node: 20 });
try {
  world.stateBackend.write("app", { ...stateOf({}), resources: [MOTD] });
  const { code, log } = await world.run(world.schedule());
  console.log(JSON.stringify({ code, log, issues: world.issues.map(({ title }) => title) }));
} finally {
  await world.close();
}

// A trunk whose one directory has three environments, and which applies after the merge.
import { markersIn } from "../monorepo/marker.js";

const ENVIRONMENTS = ["dev", "stage", "prod"];

export const trunk = (world) => ({
  ".github/planlock.yml": `mode: after-merge
workflows:
  - tag_query: ""
    apply: [{ type: init }, { type: apply }, { type: run, cmd: [sh, -c, 'test -z "$$UNHEALTHY"'] }]
dirs:
  app:
    environments:
${ENVIRONMENTS.map((name) => `      ${name}: { backend_config: { address: "${world.stateBackend.address(name)}" } }`).join("\n")}
`,
  "app/backend.tf": 'terraform {\n  backend "http" {}\n}\n',
});

/** The texts of the markers that each environment has. */
export const running = (world) => ENVIRONMENTS.map((name) => Object.values(markersIn(world, name)).join());

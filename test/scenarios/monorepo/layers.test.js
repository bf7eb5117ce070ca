import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, command, runNewest } from "./turns.js";

const writes = (world) => [
  ...new Set(world.stateBackend.history.flatMap(({ type, runId, name }) => (type === "write" && runId ? name : []))),
];

story(
  "layers apply in order, and stop at the one that fails",
  {
    files: (world) => ({
      // Against the order of the alphabet.
      ".github/planlock.yml": `
dirs:
  database: { when_modified: { depends_on: "dir:network" } }
  app: { when_modified: { depends_on: "dir:database" } }
`,
      ...Object.fromEntries(["network", "database", "app"].map((name) => [`${name}/backend.tf`, world.backend(name)])),
    }),
  },
  async (world) => {
    const pull = world.openPull({
      files: {
        "network/main.tf": marker("network"),
        "database/main.tf": `resource "terraform_data" "database" {
  provisioner "local-exec" { command = "echo the quota is used up; exit 1" }
}
`,
        "app/main.tf": marker("app"),
      },
    });
    await runNewest(world);
    const run = await approveAndApply(world, pull);

    expect(run.result).toBe("apply-failed");
    expect(writes(world)).toEqual(["network", "database"]);
    expect(pull.replies.at(-1)).toMatch(/the quota is used up.*Applied in full: `network`.*Not started: `app`/s);
    expect(stackTable(pull)).toEqual({
      network: "Applied",
      database: "Apply failed",
      app: "No forecast: waits for its upstream",
    });
    expect(pull.gate.state).toBe("failure");
  },
);

const network = (cidr) => `output "cidr" { value = "${cidr}" }\noutput "region" { value = "eu" }\n`;
const reading = (world, name) => `${world.backend(name)}
data "terraform_remote_state" "network" {
  backend = "http"
  config  = { address = "${world.stateBackend.address("network")}" }
}
`;
const output = (name) => `data.terraform_remote_state.network.outputs.${name}`;

function seedNetwork(world) {
  world.seed("network", {});
  const outputs = { cidr: { value: "10.0.0.0/16", type: "string" }, region: { value: "eu", type: "string" } };
  world.stateBackend.write("network", { ...world.state("network"), outputs });
}

story(
  "a dependent cannot go first, and goes on in the same run if its new plan is the approved one",
  {
    engine: "terraform",
    files: (world) => ({
      "network/backend.tf": world.backend("network"),
      "network/main.tf": network("10.0.0.0/16"),
      "app/backend.tf": reading(world, "app"),
      "dns/main.tf": reading(world, "dns") + marker("zone", output("region")),
    }),
  },
  async (world) => {
    seedNetwork(world);
    world.seed("dns", { zone: { input: "eu" } });
    const pull = world.openPull({
      files: { "network/main.tf": network("10.1.0.0/16"), "app/main.tf": marker("app", output("region")) },
    });
    await runNewest(world);
    pull.approve("tomas");
    await command(world, pull, "apply app");
    expect(pull.replies.at(-1)).toContain("`app` must wait for `network`");
    expect(writes(world)).toEqual([]);

    const run = await command(world, pull, "apply");
    expect(run.result).toBe("applied");
    expect(writes(world)).toEqual(["network", "app"]);
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "eu" });
    expect(stackTable(pull)).toEqual({ network: "Applied", app: "Applied" });
    expect(pull.comment).toContain("1 stack unchanged");
    expect(pull.gate.state).toBe("success");
  },
);

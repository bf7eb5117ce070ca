import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { approveAndApply, runNewest } from "./turns.js";

const PORT = 'resource "random_integer" "port" {\n  min = 1024\n  max = 65535\n}\n';
const ATTRIBUTES = { id: "8443", result: 8443, min: 1024, max: 65535, keepers: null, seed: null };

story(
  "a resource moves between two stacks with removed and import in one pull request",
  {
    engine: "terraform",
    needs: ["terraform", "providers"],
    files: (world) => ({
      "monolith/backend.tf": world.backend("monolith"),
      "monolith/main.tf": PORT,
      "gateway/backend.tf": world.backend("gateway"),
    }),
  },
  async (world) => {
    const port = {
      mode: "managed",
      type: "random_integer",
      name: "port",
      provider: 'provider["registry.terraform.io/hashicorp/random"]',
      instances: [{ schema_version: 0, attributes: ATTRIBUTES }],
    };
    world.seed("monolith", {});
    world.stateBackend.write("monolith", { ...world.state("monolith"), resources: [port] });
    const pull = world.openPull({
      files: {
        "monolith/main.tf": "removed {\n  from = random_integer.port\n  lifecycle { destroy = false }\n}\n",
        "gateway/main.tf": `${PORT}import {\n  to = random_integer.port\n  id = "8443,1024,65535"\n}\n`,
      },
    });
    await runNewest(world);
    expect(pull.gate).toEqual({ state: "pending", description: "Plan: 1 to forget, 1 to import." });

    await approveAndApply(world, pull);
    expect(world.resources("monolith")).toEqual({});
    expect(world.resources("gateway")).toEqual({ "random_integer.port": ATTRIBUTES });
    expect(pull.gate.state).toBe("success");
  },
);

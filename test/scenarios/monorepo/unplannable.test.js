import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker } from "./marker.js";
import { runNewest } from "./turns.js";

story("what cannot be planned shuts the gate with the reason", { files: { "README.md": "New\n" } }, async (world) => {
  const pull = world.openPull({ files: { "app/main.tf": marker("app") } });
  await runNewest(world);
  expect(pull.gate).toEqual({ state: "failure", description: expect.stringContaining("the repository has no stack") });
  expect(pull.comment).toContain("`app/main.tf` changed");

  pull.push({ "app/backend.tf": 'terraform {\n  backend "http" {}\n}\n' });
  await runNewest(world);
  expect(pull.gate).toEqual({ state: "failure", description: "The plan of app failed." });
  expect(pull.comment).toMatch(/The backend block of `app` is empty.*`backend_config`/s);

  pull.push({
    "app/backend.tf": world.backend("app"),
    "network/backend.tf": world.backend("network"),
    ".github/planlock.yml": `
dirs:
  app: { when_modified: { depends_on: "dir:network" } }
  network: { when_modified: { depends_on: "dir:app" } }
`,
  });
  await runNewest(world);
  expect(pull.gate).toEqual({ state: "failure", description: expect.stringMatching(/app.*network.*app/) });
  expect(pull.comment).toMatch(/cycle/);
  expect(world.calls.filter(({ kind }) => kind === "state")).toEqual([]);
});

import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { splitWorld } from "./stacks.js";

const CONFIG = "dirs: { app: {}, dns: { github_environment: edge, runner: [self-hosted, edge] } }\n";

story("a plan job that is lost, or run again alone, is no pass", splitWorld(CONFIG, ["app", "dns"]), async (world) => {
  // Both plans are empty, so nothing but the missing result can keep the gate shut.
  const pull = world.openPull({ files: { "app/main.tf": "# nothing\n", "dns/main.tf": "# nothing\n" } });
  const isEdge = ({ environment }) => environment === "edge-plan";
  const run = await world.last({ byJob: (job) => isEdge(job) && { killAt: { match: "state/read" } } });

  expect(run.named("plan")).toMatchObject([
    { runner: "ubuntu-latest", code: 0 },
    { runner: ["self-hosted", "edge"], killed: true },
  ]);
  expect(run.named("report")).toMatchObject([{ code: 1, result: "plan-failed" }]);
  expect(pull.comment).toMatch(/dns[^]*Its plan job left no result/);
  expect(pull.gate.state).toBe("failure");

  const again = await run.rerun(isEdge);
  const [job] = again.jobs.filter(isEdge);
  expect(job).toMatchObject({ attempt: 2, code: 1, summary: expect.stringContaining("planlock plan") });
  expect(pull.gate.state).toBe("failure");
});

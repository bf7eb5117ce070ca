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

story(
  "a secret that masks `{` is named, and the run still ends in order",
  splitWorld("{}\n", ["app"]),
  async (world) => {
    const pull = world.openPull({ files: { "app/main.tf": "# nothing\n" } });
    const run = await world.last({ secretEnv: { KEY_FILE: '{\n  "type": "service_account"\n}\n' } });

    expect(run.named("discover")[0].log).toContain("If KEY_FILE is a secret");
    expect(run.jobs.map(({ name }) => name)).toEqual(["discover", "report", "settle"]);
    expect(run.named("settle")).toMatchObject([{ code: 0 }]);
    expect(pull.gate.state).toBe("failure");
  },
);

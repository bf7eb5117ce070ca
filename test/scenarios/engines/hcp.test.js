import { expect } from "@jest/globals";
import { onBothEngines } from "../../world/story.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { stackTable } from "../monorepo/stack-table.js";
import { apply, approvedPull } from "../spine/app.js";

const CONFIG = `dirs:
  tagged: { workspaces: { web-prod: {} } }
  prefixed: { workspaces: { prod: {} } }
  open: { env: { TF_WORKSPACE: chosen } }
workflows:
  - tag_query: dir:stepwise
    plan: [{ type: init, env: &web { TF_WORKSPACE: web-test } }, { type: plan, env: *web }]
    apply: [{ type: init, env: *web }, { type: apply, env: *web }]
`;

onBothEngines(
  "HCP Terraform keeps the state of workspaces that are chosen by name, tag, prefix or variable",
  {
    backend: "hcp",
    files: (world) => ({
      ".github/planlock.yml": CONFIG,
      "named/backend.tf": world.backend("named"),
      "tagged/backend.tf": world.backend("", { workspaces: { tags: ["web"] } }),
      "stepwise/backend.tf": world.backend("", { workspaces: { tags: ["web"] } }),
      "prefixed/backend.tf": world.backend("", { type: "remote", workspaces: { prefix: "db-" } }),
      "open/backend.tf": world.backend("", { workspaces: undefined }),
    }),
  },
  async (world) => {
    const hcp = world.stateBackend;
    for (const name of ["web-dev", "web-test", "web-prod"]) hcp.addWorkspace(name, { tags: ["web"] });
    for (const name of ["named", "db-dev", "db-prod", "chosen"]) hcp.addWorkspace(name);
    const states = { named: "named", tagged: "web-prod", stepwise: "web-test", prefixed: "db-prod", open: "chosen" };
    const changed = Object.fromEntries(Object.keys(states).map((dir) => [`${dir}/main.tf`, marker(dir)]));

    const pull = await approvedPull(world, changed, { env: hcp.envOf("reader") });
    expect((await apply(world, pull)).result).toBe("applied");
    for (const [dir, state] of Object.entries(states))
      expect(markersIn(world, state)).toEqual({ [`terraform_data.${dir}`]: dir });
    expect([world.state("web-dev"), world.state("db-dev")]).toEqual([undefined, undefined]);
  },
);

onBothEngines(
  "remote execution is refused by name",
  {
    backend: "hcp",
    files: (world) => ({
      "cloud/backend.tf": world.backend("one"),
      "remote/backend.tf": world.backend("other", { type: "remote" }),
    }),
  },
  async (world) => {
    for (const name of ["one", "other"]) world.stateBackend.addWorkspace(name, { executionMode: "remote" });
    const pull = world.openPull({ files: { "cloud/main.tf": marker("a"), "remote/main.tf": marker("a") } });
    await world.last();
    expect(stackTable(pull)).toEqual({ cloud: "Plan failed", remote: "Plan failed" });
    for (const stack of ["cloud", "remote"])
      expect(pull.comment).toMatch(new RegExp(`${stack}:.*uses remote execution`));
  },
);

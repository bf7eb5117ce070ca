import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { addresses, approvedPull, apply, resource } from "../spine/app.js";
import { commit, startJob } from "./job.js";

story("a tree's files stay for that tree, and the workflow's for every tree", { needs: [] }, async (world) => {
  const first = commit(world.hub.repository, { ".gitignore": "*.zip\n", "app/main.tf": "first" });
  const second = commit(world.hub.repository, { "app/built.zip": "committed" });
  const job = await startJob(world, first);
  const write = (path) => {
    mkdirSync(dirname(join(job.root, path)), { recursive: true });
    writeFileSync(join(job.root, path), "written");
  };
  const given = ["app/given.auto.tfvars", "tools/given"];
  const generated = ["app/extra.tf", "tools/generated", "app/build/deep/file", "app/build", "app/built.zip"];
  const kept = ["app/cache/errored.tfstate", "app/given-later.auto.tfvars"];
  const present = () => [...given, ...generated, ...kept].filter((path) => existsSync(join(job.root, path)));

  given.forEach(write);
  await job.at(first, () => [...generated, ...kept].filter((path) => path !== "app/build").forEach(write));
  expect(await job.at(first, present)).toEqual([...given, ...generated, ...kept]);

  // A later step of the workflow writes a file that the tree had generated too. File times are coarse.
  await setTimeout(20);
  write("app/given-later.auto.tfvars");
  expect(await job.at(second, present)).toEqual([...given, "app/built.zip", ...kept]);
  expect(job.read("app/built.zip")).toBe("committed");
});

const RULES = "rollback: { auto: true }\n";
const GENERATES = `${RULES}workflows:
  - tag_query: ""
    plan: [{ type: run, cmd: [cp, queue.tf.in, queue.tf] }, { type: init }, { type: plan }]
    apply: [{ type: init }, { type: apply }, { type: run, cmd: ["false"] }]
`;

story(
  "an automatic rollback undoes what the failed change's generated code built",
  {
    files: (world) => ({
      ".github/planlock.yml": RULES,
      "app/backend.tf": world.backend("app"),
      "app/main.tf": resource("network"),
    }),
  },
  async (world) => {
    world.seed("app", { network: { input: "network" } });
    const pull = await approvedPull(world, { ".github/planlock.yml": GENERATES, "app/queue.tf.in": resource("queue") });
    expect(pull.comment).toContain("terraform_data.queue");
    expect((await apply(world, pull)).result).toBe("apply-failed");
    expect(addresses(world)).toEqual(["terraform_data.network"]);
  },
);

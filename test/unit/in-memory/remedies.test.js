// The same fault is advised differently on a pull request and on a branch's issue.
import { expect } from "@jest/globals";
import { CONFIG } from "../../simulator/team/code.js";
import { config, server, stack, story } from "./story.js";

const mode = "after-merge";
const files = { ...stack("app"), ...stack("net"), ...config({ mode }) };
const needs = (dir) => ({ when_modified: { depends_on: `dir:${dir}` } });
const failing = [{ type: "run", cmd: ["cp", "absent", "here"] }, { type: "init" }, { type: "plan" }];

const FAULTS = {
  "fix what its output names": config({ mode, workflows: [{ tag_query: "", plan: failing }] }),
  "remove one of these dependencies": config({ mode, dirs: { app: needs("net"), net: needs("app") } }),
};

for (const [edit, fault] of Object.entries(FAULTS)) {
  story(`"${edit}" is a push or a new pull request`, { files }, async (world) => {
    const pull = world.openPull({ ...fault, ...server("app", "small") });
    await world.settle();
    expect(pull.comment).toMatch(new RegExp(`${edit}.* and push`, "i"));
    world.push({ ...fault, ...server("app", "large") });
    await world.settle();
    expect(world.issues[0].body).toContain(`Open a pull request in which you ${edit}`);
  });
}

story("a pull request that breaks the configuration is told to push", { files }, async (world) => {
  const pull = world.openPull({ [CONFIG]: "mode: sideways\n" });
  await world.settle();
  expect(pull.comment).toContain("Correct the file and push.");
});

import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { Authoring } from "../../../src/core/adapters/git/authoring.js";
import { Git } from "../../../src/core/adapters/git/git.js";
import { githubRemote, isolatedGit } from "../../../src/core/adapters/git/remote.js";
import { Workspace } from "../../../src/core/adapters/git/workspace.js";
import { SignedCommits } from "../../../src/core/adapters/github/signed-commits.js";
import { PERMISSIONS } from "../../world/defaults.js";
import { story } from "../../world/story.js";
import { clientOf } from "./client.js";

const BEFORE = {
  "run.sh": { executable: "old\n" },
  "image.bin": Buffer.from([0, 255, 128]),
  link: { symlink: "run.sh" },
  shared: { submodule: "1".repeat(40) },
  "deleted.txt": "old\n",
};
const AFTER = {
  ...{ "run.sh": "old\n", "image.bin": Buffer.from([1]), link: "a file\n", shared: { submodule: "2".repeat(40) } },
  ...{ "deleted.txt": null, "added.txt": "new\n" },
};

/** Undoes `edits` on the branch `revert`, as a rollback does. */
async function revert(world, edits) {
  const good = world.tip();
  world.push("main", edits);
  const [token, parent] = [world.token(PERMISSIONS), world.tip()];
  const remote = githubRemote(world.serverUrl, "acme/infra", token);
  const git = new Git(mkdtempSync(join(world.dir, "work-")), isolatedGit({ PATH: process.env.PATH }));
  const workspace = await Workspace.open(git, remote, world.dir, { server: world.serverUrl, token });
  await workspace.fetchTip("main");

  const authoring = new Authoring(workspace.git, remote, world.dir, new SignedCommits(clientOf(world)));
  const commit = await authoring.restoring(parent, [{ commit: good, paths: Object.keys(edits) }], "Revert");
  return { good, failure: await authoring.publishSigned(commit, "Revert", "refs/planlock/ledger-revert", "revert") };
}

story(
  "a signed revert restores every kind of file, on a new or an old branch",
  { needs: [], files: BEFORE },
  async (world) => {
    for (const edits of [AFTER, { "added.txt": "newer\n" }]) {
      const { good, failure } = await revert(world, edits);
      expect(failure).toBeUndefined();
      expect(world.hub.signed).toContain(world.tip("revert"));
      expect(world.hub.repository.changedPaths(good, world.tip("revert"))).toEqual([]);
      expect(world.hub.repository.isAncestor(world.tip(), world.tip("revert"))).toBe(true);
    }
  },
);

story("a revert of a workflow file is refused in GitHub's words", { needs: [] }, async (world) => {
  const { failure } = await revert(world, { ".github/workflows/ci.yml": "on: push\n" });
  expect(failure).toContain("not accessible");
  expect(world.tip("revert")).toBeUndefined();
});

import { story } from "../../world/story.js";
import { gitFor, noEngine } from "./clients.js";

const LEDGER = "refs/planlock/ledger";

async function pushCommit(git, message) {
  await git("commit", "--allow-empty", "--message", message);
  return git("push", "origin", `HEAD:${LEDGER}`);
}

story("git needs a token, and contents: write to push", noEngine, async (world) => {
  await expect((await gitFor(world))("ls-remote", "origin")).rejects.toThrow("could not read Username");
  const git = await gitFor(world, { contents: "read" });
  const pull = world.openPull({ files: { link: { symlink: "README.md" }, "README.md": null } });
  const old = pull.head;
  world.push("main", { "b.txt": "b" });
  pull.rebase();
  await git("fetch", "origin", old);
  expect(await git("ls-tree", old)).toMatch(/^120000 .*\tlink$/);
  expect(await git("ls-remote", "origin")).toContain(`${pull.head}\trefs/pull/1/head`);
  expect(await git("ls-remote", "origin")).not.toContain("scratch");
  await expect(pushCommit(git, "refused")).rejects.toThrow("403");
});

story("a push can land although it failed, and a read can be stale", noEngine, async (world) => {
  const git = await gitFor(world, { contents: "write" });
  await pushCommit(git, "first");
  const before = await git("ls-remote", "origin", LEDGER);
  world.faults.inject("git/push", "error-after");
  await expect(pushCommit(git, "second")).rejects.toThrow("502");
  expect(world.ledgerLog()).toEqual(["first\n", "second\n"]);
  world.faults.inject("git/ls-refs", "stale-read");
  expect(await git("ls-remote", "origin", LEDGER)).toBe(before);
  expect(await git("ls-remote", "origin", LEDGER)).not.toBe(before);

  world.rewriteLedger({ version: 1 });
  expect(world.ledger()).toEqual({ version: 1 });
  world.deleteLedger();
  expect(world.ledger()).toBeUndefined();
  expect(world.everythingSent()).toContain("second");
});

story("a conflicted pull request gets no events, and a merge gets two", noEngine, async (world) => {
  const [first, second] = ["one", "two"].map((text) => world.openPull({ files: { "a.txt": text } }));
  world.events.length = 0;
  first.merge("tomas");
  second.push({ "b.txt": "b" });
  expect(world.events).toMatchObject([
    { name: "pull_request", sha: world.tip(), payload: { action: "closed", pull_request: { merged: true } } },
    { name: "push", ref: "refs/heads/main" },
  ]);
});

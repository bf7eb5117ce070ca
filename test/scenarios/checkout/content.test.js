import { chmodSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { Authoring } from "../../../src/core/adapters/git/authoring.js";
import { Git } from "../../../src/core/adapters/git/git.js";
import { isolatedGit } from "../../../src/core/adapters/git/remote.js";
import { story } from "../../world/story.js";
import { commit, gitmodules, LFS, readerOf, startJob, withLfs } from "./job.js";

const [gitOnly, lfs] = [{ needs: [] }, { needs: ["git-lfs"] }];
const kindsOf = (missing) => Object.fromEntries(missing.map(({ path, kind }) => [path, kind]));

story("submodules follow each move: added, nested, bumped, moved, and replaced by files", gitOnly, async (world) => {
  const { hub } = world;
  const modulesToken = world.token({ contents: "read" });
  const [inner, library] = [hub.addRepository("tools/inner"), hub.addRepository("acme/library", [modulesToken])];
  const nested = { submodule: commit(inner, { "i.tf": "inner" }) };
  const v1 = commit(library, { "m.tf": "v1", ".gitmodules": gitmodules({ in: "../../tools/inner" }), in: nested });
  const v2 = commit(library, { "m.tf": "v2", in: null });
  const pin = (path, submodule, url, more) =>
    commit(hub.repository, { ".gitmodules": gitmodules({ [path]: url }), [path]: { submodule }, ...more });
  const start = world.tip();
  const added = pin("vendor", v1, "../library.git");
  const bumped = pin("vendor", v2, "git@github.localhost:acme/library.git");
  const moved = pin("lib/vendor", v1, `${world.serverUrl}/acme/library`, { vendor: null });
  const copied = commit(hub.repository, { ".gitmodules": null, "lib/vendor/m.tf": "copy" });

  const job = await startJob(world, start, { modulesToken });
  await job.git("config", ...job.credentials);
  const paths = ["vendor/m.tf", "vendor/in/i.tf", "lib/vendor/m.tf", "lib/vendor/in/i.tf"];
  const at = (target) => job.at(target, ({ missing }) => [...missing, ...paths.map((path) => job.read(path) ?? "")]);
  expect(await at(added)).toEqual(["v1", "inner", "", ""]);
  expect(await at(bumped)).toEqual(["v2", "", "", ""]);
  expect(await at(moved)).toEqual(["", "", "v1", "inner"]);
  expect(await at(copied)).toEqual(["", "", "copy", ""]);
  expect(await at(start)).toEqual(["", "", "", ""]);

  const generated = await job.at(added, ({ workspace }) => {
    for (const path of ["vendor/m.tf", "vendor/in/built.zip"]) writeFileSync(join(job.root, path), "built");
    return workspace.uncommitted([]);
  });
  expect(generated).toEqual(["vendor/m.tf", "vendor/in/built.zip"]);
  expect(job.read("vendor/m.tf")).toBe("v1");
  writeFileSync(join(job.root, "vendor/m.tf"), "edited");
  await expect(at(added)).rejects.toThrow("`vendor/m.tf` in the workspace is not as");
});

story("a submodule that cannot be fetched is taken away, and stops only its readers", gitOnly, async (world) => {
  const { hub } = world;
  const [open, closed] = [hub.addRepository("acme/open"), hub.addRepository("acme/closed", [])];
  const [v1, secret] = [commit(open, { "m.tf": "v1" }), commit(closed, { "m.tf": "secret" })];
  // The same server under another name stands for another host.
  const urls = { open: "../open", closed: "../closed", elsewhere: `${world.url}/acme/closed` };
  const before = commit(hub.repository, { ".gitmodules": gitmodules(urls), open: { submodule: v1 } });
  const after = commit(hub.repository, {
    open: { submodule: "1".repeat(40) },
    ...Object.fromEntries(["closed", "elsewhere", "stray"].map((path) => [path, { submodule: secret }])),
  });

  const job = await startJob(world, before);
  await job.git("submodule", "update", "--init");
  await job.at(after, async ({ missing, workspace }) => {
    const unfetched = { open: "submodule", closed: "submodule", elsewhere: "submodule" };
    expect(kindsOf(missing)).toEqual({ ...unfetched, stray: "submodule-without-url" });
    expect(job.read("open/m.tf")).toBeUndefined();
    expect(await workspace.uncommitted([])).toEqual([]);
    await workspace.assertComplete(readerOf("README.md"));
    await expect(workspace.assertComplete(readerOf("open"))).rejects.toThrow("has no commit 1111");
    // GitHub answers 404 to a token that may not read, and 401 to no token.
    await expect(workspace.assertComplete(readerOf("closed"))).rejects.toThrow("not found");
    await expect(workspace.assertComplete(readerOf("elsewhere"))).rejects.toThrow("could not read Username");

    // As a hook with credentials of its own would.
    hub.others.get("acme/closed").readers = undefined;
    await job.git("submodule", "update", "--init", "closed");
    await workspace.assertComplete(readerOf("closed"));
  });
  expect(await job.at(before, () => job.read("open/m.tf"))).toBe("v1");
});

story("a submodule elsewhere is fetched with the sign-in that the job has set up", gitOnly, async (world) => {
  const token = world.token({ contents: "read" });
  const submodule = commit(world.hub.addRepository("acme/closed", [token]), { "m.tf": "v1" });
  const urls = { vendor: `${world.url}/acme/closed` };
  const tip = commit(world.hub.repository, { ".gitmodules": gitmodules(urls), vendor: { submodule } });
  const signedIn = world.url.replace("//", `//x-access-token:${token}@`);
  writeFileSync(join(world.dir, ".gitconfig"), `[url "${signedIn}"]\n\tinsteadOf = ${world.url}\n`);

  const job = await startJob(world, tip, { env: { PATH: "/usr/bin:/bin", HOME: world.dir } });
  expect(await job.at(tip, () => job.read("vendor/m.tf"))).toBe("v1");
});

story("a revert takes a file in a submodule back with the submodule's commit", gitOnly, async (world) => {
  const { repository } = world.hub;
  const [good, bad] = ["1", "2"].map((digit) => commit(repository, { vendor: { submodule: digit.repeat(40) } }));
  const authoring = new Authoring(
    new Git(repository.dir, isolatedGit({ PATH: "/usr/bin:/bin" })),
    undefined,
    world.dir,
  );
  const revert = await authoring.restoring(bad, [{ commit: good, paths: ["vendor/rules.json"] }], "Revert");
  expect(repository.git(["rev-parse", `${revert}:vendor`]).trim()).toBe("1".repeat(40));
});

story("LFS files have their real bytes after each move, in a private submodule too", lfs, async (world) => {
  const { repository } = world.hub;
  const modulesToken = world.token({ contents: "read" });
  const library = world.hub.addRepository("acme/library", [modulesToken]);
  const submodule = commit(library, { ".gitattributes": LFS, "l.zip": library.storeInLfs("layer") });
  const first = commit(repository, {
    ".gitattributes": LFS,
    "a.zip": repository.storeInLfs("one"),
    "whole.zip": "committed without LFS",
  });
  const second = commit(repository, {
    "a.zip": repository.storeInLfs("two"),
    "lost.zip": library.storeInLfs("never pushed here"),
    "guide.md": `A pointer:\n${repository.storeInLfs("one")}`,
    ".gitmodules": gitmodules({ vendor: "../library" }),
    vendor: { submodule },
  });

  const job = await startJob(world, first, { env: withLfs(world), modulesToken });
  // What `lfs: true` and `persist-credentials: true` leave.
  await job.git("config", ...job.credentials);
  await job.git("lfs", "install", "--local");
  await job.git("lfs", "pull");
  const contents = () => ["a.zip", "whole.zip", "vendor/l.zip", "lost.zip"].map(job.read);
  await job.at(second, async ({ missing, workspace }) => {
    expect(contents()).toEqual(["two", "committed without LFS", "layer", undefined]);
    expect(kindsOf(missing)).toEqual({ "lost.zip": "lfs" });
    await expect(workspace.assertComplete(readerOf("lost.zip"))).rejects.toThrow(/Git LFS.*does not exist/);
    expect(await workspace.uncommitted(["whole.zip"])).not.toContain("a.zip");
    writeFileSync(join(job.root, "vendor/l.zip"), "built");
  });
  expect((await job.at(second, contents))[2]).toBe("layer");
  expect(await job.at(first, contents)).toEqual(["one", "committed without LFS", undefined, undefined]);

  const bare = await startJob(world, first);
  await bare.git("config", "filter.lfs.required", "true");
  await bare.at(first, ({ missing }) => {
    expect(kindsOf(missing)).toEqual({ "a.zip": "lfs-not-installed" });
    expect(bare.read("a.zip")).toBeUndefined();
  });
});

story("an LFS server that `.lfsconfig` names gets no token", lfs, async (world) => {
  const { repository } = world.hub;
  const tip = commit(repository, {
    ".gitattributes": LFS,
    ".lfsconfig": `[lfs]\n\turl = ${world.url}/acme/infra.git/info/lfs\n`,
    "a.zip": repository.storeInLfs("one"),
  });
  const job = await startJob(world, tip, { env: withLfs(world) });
  expect(await job.at(tip, ({ missing }) => kindsOf(missing))).toEqual({ "a.zip": "lfs" });
  const answers = world.calls.filter(({ kind }) => kind === "lfs").map(({ status }) => status);
  expect([...new Set(answers)]).toEqual([401]);
});

story("new attributes reach files that did not change, and a filter must be set up", gitOnly, async (world) => {
  const { repository } = world.hub;
  const files = { "a.bat": "a\n", "b.id": "$Id$", "c.ps1": "c", "d.key": "frperg", "old.txt": "crlf\r\n" };
  const plain = commit(repository, { ...files, link: { symlink: "d.key" } });
  const attributes = "*.bat eol=crlf\n*.id ident\n*.ps1 working-tree-encoding=UTF-16LE\n*.key filter=rot\n*.txt text\n";
  const marked = commit(repository, { ".gitattributes": attributes });
  const later = commit(repository, { "old.txt": "newer\r\n", other: { symlink: "a.bat" } });

  const job = await startJob(world, plain);
  await job.git("config", "core.symlinks", "false");
  const contents = () => Object.keys(files).map(job.read);
  await job.at(marked, async ({ workspace }) => {
    expect(contents()).toEqual(["a\r\n", expect.stringMatching(/^\$Id: \w{40} \$$/), "c\0", "frperg", "crlf\r\n"]);
    for (const path of ["d.key", "link"])
      await expect(workspace.assertComplete(readerOf(path))).rejects.toThrow("`d.key` needs the git filter `rot`");
    for (const way of ["smudge", "clean"]) await job.git("config", `filter.rot.${way}`, "tr a-z n-za-m");
    await workspace.assertComplete(readerOf("d.key"));
  });
  const seen = await job.at(later, ({ missing }) => [...missing, ...["d.key", "old.txt", "other"].map(job.read)]);
  expect(seen).toEqual(["secret", "newer\r\n", "a\r\n"]);
  expect(await job.at(plain, contents)).toEqual(Object.values(files));

  await job.git("config", "filter.rot.smudge", "false");
  await expect(job.at(marked, contents)).rejects.toThrow("A git filter failed");
});

story("an edit is refused however it is hidden, and so is a sparse checkout", gitOnly, async (world) => {
  const before = commit(world.hub.repository, { "app/main.tf": "one" });
  const after = commit(world.hub.repository, { "new.tf": "new" });
  const edit = (job) => writeFileSync(join(job.root, "app/main.tf"), "edited");
  const hidden = (flag, change) => (job) => job.git("update-index", flag, "app/main.tf").then(() => change(job));
  const EDITED = "`app/main.tf` in the workspace is not as";
  for (const [step, refusal] of [
    [edit, EDITED],
    [hidden("--assume-unchanged", edit), EDITED],
    [hidden("--skip-worktree", (job) => rmSync(join(job.root, "app/main.tf"))), EDITED],
    [(job) => chmodSync(join(job.root, "app/main.tf"), 0o755), EDITED],
    [(job) => writeFileSync(join(job.root, "new.tf"), "in the way"), /could not be brought.*new\.tf/s],
    [(job) => job.git("sparse-checkout", "set", "docs"), "The checkout is sparse."],
  ]) {
    const job = await startJob(world, before);
    await step(job);
    await expect(job.at(after, () => {})).rejects.toThrow(refusal);
  }
});

story("a partial clone that has kept no credentials gets the blobs that it lacks", gitOnly, async (world) => {
  const old = commit(world.hub.repository, {
    "run.sh": { executable: "old" },
    ".gitattributes": "*.env filter=env\n",
    "a.env": "unfiltered",
  });
  commit(world.hub.repository, { "run.sh": "new" });
  for (const filter of ["blob:none", "tree:0"]) {
    const job = await startJob(world);
    await job.git("-c", job.credentials.join("="), "clone", `--filter=${filter}`, `${world.serverUrl}/acme/infra`, ".");
    await job.git("config", "filter.env.smudge", "env");
    await job.git("config", "filter.env.clean", "printf unfiltered");
    const [script, filtersEnv] = await job.at(old, () => ["run.sh", "a.env"].map(job.read));
    expect(script).toBe("old");
    expect(filtersEnv).toContain("GIT_CONFIG_COUNT");
    expect(filtersEnv).not.toContain("Authorization");
    expect(statSync(join(job.root, "run.sh")).mode & 0o100).toBe(0o100);
  }
});

// The simulator's git gives the same output as git, to the byte, for the commands that planlock runs.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { GIT_ENV, Repository } from "../../fake-github/model/repository.js";
import { COMMANDS, git } from "../../simulator/git/git.js";
import { bareJob } from "./bare-job.js";

const dir = mkdtempSync(join(tmpdir(), "planlock-git-contract-"));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const clock = { now: () => 1_800_000_000_000, iso: () => "2027-01-15T08:00:00Z" };
const job = bareJob(clock);
const remotes = [new Repository(dir, "origin", "main", clock), job.world.hub.repository];
const [url, work, bare] = [remotes[0].dir, join(dir, "work"), join(dir, "bare")];
const used = new Set();

const ENV = {
  ...GIT_ENV,
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "planlock"],
      [`GIT_${role}_EMAIL`, "planlock@invalid"],
      [`GIT_${role}_DATE`, "@0 +0000"],
    ]),
  ),
};

/** Runs a command on both, expects the same exit code and output, and returns that output. */
async function both(line, { input, cwd = work, env, stderr, sameOutput = true } = {}) {
  const args = line.split(" ").map((arg) => arg.replace(")_%", ") %"));
  used.add(args[0]);
  mkdirSync(cwd, { recursive: true });
  job.disk.mkdir(cwd);
  const real = spawnSync("git", args, { cwd, input, env: { ...ENV, ...env }, encoding: "utf8" });
  const model = { code: 0, stdout: "", ...(await git({ job, args, cwd, input, env: { ...ENV, ...env } })) };
  expect([line, model.code]).toEqual([line, real.status]);
  if (sameOutput) expect([line, model.stdout]).toEqual([line, real.stdout]);
  for (const text of stderr ? [real.stderr, model.stderr] : []) expect(text).toMatch(stderr);
  return sameOutput ? real.stdout.trim() : [real.stdout.trim(), model.stdout.trim()];
}

function onRemotes(act) {
  const [real, model] = remotes.map(act);
  expect(model).toEqual(real);
  return real;
}

function commit(branch, parent, files) {
  const id = onRemotes((remote) => remote.commit({ parent, files, by: "mira", message: branch }));
  onRemotes((remote) => remote.setRef(`refs/heads/${branch}`, id));
  return id;
}

function write(path, text) {
  mkdirSync(dirname(join(work, path)), { recursive: true });
  writeFileSync(join(work, path), text);
  job.disk.put(join(work, path), text);
}

const root = commit("main", undefined, {
  "app/a.tf": "a\n",
  "app.tf": "é\n",
  "app-b/deep/b.tf": "b\n",
  "gone/c.tf": "c\n",
});
const main = commit("main", root, { "app/a.tf": "main\n", "new.tf": "new\n" });
const clean = commit("queue/pr-1", root, { "gone/c.tf": null, "app/d.tf": "d\n" });
const clashing = commit("queue/pr-2", root, { "app/a.tf": "other\n" });
const unknown = "1".repeat(40);

test("GitHub's repository merges and answers as the fake's real one does", () => {
  const tree = onRemotes((remote) => remote.mergeTree(main, clean));
  onRemotes((remote) => remote.commitTree({ tree, parents: [main, clean], by: "mira", message: "Merge" }));
  expect(onRemotes((remote) => [tree, main, unknown].map((id) => remote.hasTree(id)))).toEqual([true, false, false]);
  expect(onRemotes((remote) => remote.mergeTree(main, clashing))).toBeUndefined();
  expect(onRemotes((remote) => [remote.isAncestor(root, main), remote.isAncestor(clean, main)])).toEqual([true, false]);
  onRemotes((remote) => ["main", root, unknown, "nothing"].map((name) => remote.resolve(name)));
});

test("a clone has only what it has fetched", async () => {
  await both("init -q --template=");
  await both(`fetch -q -- ${url} +refs/heads/main:refs/planlock/base`);
  expect(await both("rev-parse refs/planlock/base")).toBe(main);
  await both(`cat-file -e ${root}^{commit}`);
  await both(`cat-file -e ${clean}^{commit}`);
  await both(`fetch -q -- ${url} +refs/heads/none:refs/planlock/base`, { stderr: /couldn't find remote ref/ });
  await both(`fetch -q -- ${url} ${unknown}`, { stderr: /not our ref/ });
  await both(`fetch -q --prune -- ${url} +refs/heads/queue/pr-*:refs/planlock/queue/*`);
  await both("for-each-ref --format=%(objectname)_%(refname) refs/planlock/queue/");
});

test("objects are read alike", async () => {
  const blob = (await both(`ls-tree -r -z --full-tree --end-of-options ${main}`)).match(/\w{40}(?=\tapp\.tf)/)[0];
  await both("cat-file --batch --buffer", { input: `${blob}\n` });
  await both(`cat-file blob ${main}:app/a.tf`);
  await both(`cat-file blob ${main}:none`);
  const input = `${main}^{tree}\n${main}:none\n${main}:app/a.tf\n${unknown}^{tree}\n`;
  await both("cat-file --batch-check=%(objecttype)_%(objectname) --follow-symlinks", { input });
  await both(`diff-tree -r -z --name-only --no-renames --end-of-options ${main} ${clean}`);
  await both(`diff-tree -r -z --raw --no-renames --no-abbrev ${main} ${clean}`);
  await both("diff-tree --stdin --root -r -z --name-only --no-renames", { input: `${root}\n${main} ${root}\n` });
});

test("merges and histories are alike", async () => {
  const options = "--write-tree -z --name-only --no-messages";
  const tree = (await both(`merge-tree ${options} ${main} ${clean}`)).slice(0, 40);
  // The tree of a conflict has git's markers in it, and planlock never reads it.
  const [real, model] = await both(`merge-tree ${options} ${main} ${clashing}`, { sameOutput: false });
  expect(model.slice(40)).toBe(real.slice(40));
  const merge = await both(`commit-tree --no-gpg-sign -p ${main} -p ${clean} -m planlock ${tree}`);
  await both(`merge-base ${main} ${clean}`);
  await both(`merge-base ${merge}^ ${clean}`);
  for (const pair of [`${clean} ${merge}`, `${clashing} ${merge}`]) await both(`merge-base --is-ancestor ${pair}`);
  await both(`rev-list --first-parent --reverse ${root}..${merge}`);
  await both(`rev-list --first-parent --reverse --parents ${merge}`);
  await both(`rev-list --first-parent -2 ${merge}`);
  await both(`rev-list --first-parent -2 ${root}`);
});

test("a file that is renamed on one side conflicts alike", async () => {
  const text = "The only file with this text.\n";
  const base = commit("named", main, { "old.tf": text });
  const sides = ["one.tf", "one.tf", "other.tf", undefined].map((path, index) =>
    commit(`renamed-${index}`, base, { "old.tf": null, ...(path && { [path]: text }) }),
  );
  await both(`fetch -q -- ${url} ${sides.join(" ")}`);
  for (const side of sides.slice(1))
    await both(`merge-tree --write-tree -z --name-only --no-messages ${sides[0]} ${side}`, { sameOutput: false });
});

test("commits are authored and pushed alike", async () => {
  const env = { GIT_INDEX_FILE: join(dir, "index") };
  const old = (await both(`ls-tree -r -z ${root}`)).match(/\w{40}(?=\tapp\/a\.tf)/)[0];
  await both(`read-tree ${main}`, { env });
  await both("update-index -z --index-info", {
    env,
    input: `100644 ${old}\tapp/a.tf\x000 ${"0".repeat(40)}\tnew.tf\0`,
  });
  const tree = await both("write-tree", { env });
  expect(tree).toBe(await both(`rev-parse ${root}^{tree}`));
  const revert = await both(`commit-tree --no-gpg-sign -p ${main} ${tree}`, { input: "Revert" });
  await both("mktree", { input: "" });
  for (const source of [revert, clean, `+${clean}`, ""]) await both(`push -q -- ${url} ${source}:refs/planlock/trial`);
});

test("of two ledgers with one parent, only the first lands", async () => {
  const options = { cwd: bare, env: { GIT_DIR: bare } };
  const append = (parent, text) => {
    const lines = ["commit refs/draft\nmark :1\ncommitter planlock <planlock@invalid> 0 +0000", "data 3\nwhy"];
    const rest = ["deleteall\nM 100644 inline state.json", `data ${text.length}\n${text}`, "get-mark :1\n"];
    const input = [...lines, ...(parent ? [`from ${parent}`] : []), ...rest].join("\n");
    return both("fast-import --quiet --force", { ...options, input });
  };
  const push = (parent, commit) =>
    both(`push -q --force-with-lease=refs/planlock/ledger:${parent} -- ${url} ${commit}:refs/planlock/ledger`, options);
  await both("init -q --bare --template=", options);
  const first = await append("", "1\n");
  await push("", first);
  const rivals = [await append(first, "2\n"), await append(first, "3\n")];
  for (const commit of [...rivals, rivals[0]]) await push(first, commit);
  await both(`fetch -q --depth=1 -- ${url} +refs/planlock/ledger:refs/tip`, options);
  const heads = [readFileSync(join(bare, "FETCH_HEAD")), job.disk.read(join(bare, "FETCH_HEAD"))];
  expect(heads.map((text) => String(text).split("\t")[0])).toEqual([rivals[0], rivals[0]]);
});

test("a checkout keeps untracked files, and a reset undoes edits", async () => {
  const checkout = (commit) => both(`checkout -q --detach --no-overwrite-ignore ${commit}`);
  const listAll = async () => {
    await both("ls-files -z -v --stage");
    await both("ls-files -z --others");
    await both("ls-files -z --others --directory");
    await both("ls-files -z --others --modified --exclude=.terraform/ --exclude=*.tfstate");
    await both("status --porcelain=v2 -z -uno --no-renames");
  };
  await checkout(main);
  for (const path of ["app/made.tf", "app/.terraform/x", "gone/errored.tfstate", "app/d.tf"]) write(path, "made\n");
  write("app/a.tf", "edited\n");
  await listAll();
  await both("hash-object --no-filters -- app/a.tf");
  await both("reset -q --hard");
  await checkout(clean);
  await checkout(clashing);
  await listAll();
  expect(String(job.disk.read(join(work, "app/a.tf")))).toBe(readFileSync(join(work, "app/a.tf"), "utf8"));
  await both("check-attr -z --stdin filter", { input: "app/a.tf\0app.tf\0" });
  await both("config --type=bool --default=false core.sparseCheckout");
  await both("config --type=bool --get-regexp promisor");
  await both("grep --cached -lzE git-lfs");
});

test("no command of the model is left out", () => {
  expect([...used].sort()).toEqual(Object.keys(COMMANDS).sort());
});

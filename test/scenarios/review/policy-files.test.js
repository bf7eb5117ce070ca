// Real conftest on a real commit, through the product's own adapter. No engine runs, so it is quick.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { Conftest } from "../../../src/core/adapters/engine/conftest.js";
import { Git } from "../../../src/core/adapters/git/git.js";
import { isolatedGit } from "../../../src/core/adapters/git/remote.js";
import { story } from "../../world/story.js";
import { installed } from "./installed.js";

const rule = (condition, kind = "deny") => `package main\n\n${kind} contains "found" if ${condition}\n`;
const BANS = { "policy/ban.rego": rule("input.type in data.banned") };
const BANNED = "banned: [bucket]\n";
const SAMPLES = { "policy/tests/a.json": '{"type": "a"}', "policy/tests/b.json": '{"type": "b"}' };
const [DENIED, PASSED] = [["found"], []].map((denials) => ({ denials, warnings: [] }));

function judge(world, files, { paths = ["policy"], configured = paths, env } = {}) {
  const { repository } = world.hub;
  const commit = repository.commit({ parent: world.tip(), files, by: "mira", message: "Policies" });
  const job = { ...installed("conftest"), HOME: world.dir, ...env };
  const git = new Git(repository.dir, isolatedGit(job));
  return new Conftest(git, commit, mkdtempSync(join(world.dir, "scratch-")), job).judge(
    paths,
    configured,
    Buffer.from('{"type": "bucket"}'),
  );
}

story("policies get their data, libraries and settings", { needs: ["conftest"] }, async (world) => {
  const toml = (text, more) => ({ ...BANS, "conftest.toml": text, ...more });
  const library = { "policy/ban.rego": rule("data.lib.bad"), "lib/lib.rego": "package lib\n\nbad := true\n" };
  const always = { "policy/ban.rego": rule("true") };
  const cases = {
    "data beside the rules": [DENIED, { ...BANS, "policy/data.yaml": `\ufeff${BANNED.replace("\n", "\r\n")}` }],
    "data that bans nothing": [PASSED, { ...BANS, "policy/data.json": '{"banned": []}' }],
    "data behind a link": [DENIED, { ...BANS, "policy/data.yml": { symlink: "../a.yml" }, "a.yml": BANNED }],
    "data that the settings name": [DENIED, toml('Data = "./lists/"', { "lists/a.yaml": BANNED, ...SAMPLES })],
    "data below a name": [DENIED, toml('data = ["banned:a.json"]', { "a.json": '["bucket"]' })],
    "data that the job names": [DENIED, toml("data = []", { "a.yml": BANNED }), { env: { CONFTEST_DATA: "a.yml" } }],
    "settings beside the rules": [DENIED, { ...BANS, "policy/conftest.toml": 'data = "../a.yml"', "a.yml": BANNED }],
    "samples that no rule reads": [DENIED, { ...always, ...SAMPLES }],
    "a library": [DENIED, toml('policy = ["policy", "lib"]', library)],
    "another stack's folder": [
      PASSED,
      toml('policy = ["policy", "prod"]', { "policy/ban.rego": rule("false"), "prod/a.rego": rule("true") }),
      { configured: ["policy", "prod"] },
    ],
    "old Rego": [DENIED, toml('rego-version = "v0"', { "policy/ban.rego": 'package main\ndeny["found"] { true }' })],
    "warnings that fail": [DENIED, toml("fail-on-warn = true", { "policy/ban.rego": rule("true", "warn") })],
    "settings that would hide a denial": [DENIED, toml('no-fail = true\noutput = "tap"\nnamespace = "x"', always)],
    "a quiet pass": [PASSED, toml("quiet = true", { "policy/ban.rego": rule("false") })],
    "a comma in a name": [DENIED, { "a,b/a.rego": rule("true") }, { paths: ["a,b"] }],
    "no data at all": [{ denials: [], warnings: [expect.stringContaining("read data.banned, but have no")] }, BANS],
  };
  for (const [name, [verdict, files, options]] of Object.entries(cases))
    expect({ [name]: await judge(world, files, options) }).toEqual({ [name]: verdict });
});

story("what conftest would not get is refused by name", { needs: ["conftest"] }, async (world) => {
  const { repository } = world.hub;
  for (const [files, refusal] of [
    [{ "conftest.toml": "data = [" }, "cannot read `conftest.toml`"],
    [{ "conftest.toml": "data = 1" }, "`data` in `conftest.toml`"],
    [{ "conftest.toml": 'data = ["lists"]' }, "`lists`, which the default branch does not have"],
    [{ "conftest.toml": `data = ["${repository.dir}/a"]` }, "a pull request could change"],
    [{ "policy/data.yaml": "banned: [" }, "cannot load the data files"],
    [SAMPLES, "cannot load the data files"],
    [{ "policy/data.json": repository.storeInLfs(BANNED) }, "`policy/data.json`, which is in Git LFS"],
    [{ "policy/shared": { submodule: world.tip() } }, "`policy/shared`, which is in a submodule"],
    [{ "policy/more.rego": { symlink: "gone.rego" } }, "`policy/more.rego`, which is a link to nothing"],
  ])
    await expect(judge(world, { ...BANS, ...files })).rejects.toThrow(refusal);
});

import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Git } from "../../../src/core/adapters/git/git.js";
import { changedPaths, readFirstAt } from "../../../src/core/adapters/git/trees.js";
import { backendIdentity } from "../../../src/core/domain/stacks/backend.js";
import { findStacks } from "../../../src/core/flows/stacks/find-stacks.js";
import { readConfig } from "../../../src/core/flows/stacks/read-config.js";
import { CONFIG, EMPTY_BACKEND } from "./in-memory.js";

const root = mkdtempSync(join(tmpdir(), "planlock-stacks-"));
const git = new Git(root, { PATH: process.env.PATH });
const fromWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
let base, moved;

async function commit(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  await git.text(["add", "."]);
  await git.text(["-c", "user.name=Mira", "-c", "user.email=mira@example.com", "commit", "-m", "Change"]);
  return git.text(["rev-parse", "HEAD"]);
}

beforeAll(async () => {
  await git.text(["init"]);
  symlinkSync("my приложение/list.json", join(root, "list.json"));
  base = await commit({
    [CONFIG]:
      'dirs: { "my приложение": { backend_config: s3.conf, github_environment: prod, variants_from: { json: ../list.json } } }',
    "my приложение/main.tf": fromWindows(EMPTY_BACKEND),
    "my приложение/s3.conf": fromWindows('bucket = "b"\nkey = "k"\n'),
    "my приложение/list.json": fromWindows('["eu"]'),
    "old name.txt": "notes",
  });
  await git.text(["mv", "old name.txt", "new name.txt"]);
  moved = await commit({ [CONFIG]: 'dirs: { "my приложение": { environments: { eu: {} } } }' });
  rmSync(join(root, "my приложение"), { recursive: true });
});

afterAll(() => rmSync(root, { recursive: true }));

const stacksAt = async (at) => {
  const viewpoint = { branches: { base: "main", head: "x" }, inputs: { varFiles: [], backendConfig: [] } };
  return (await findStacks(git, at, { ...viewpoint, rules: await readConfig(git, base), defaultCommit: base })).stacks;
};

test("stacks come from git's objects, whatever the encoding of paths and lines", async () => {
  expect(await stacksAt(base)).toMatchObject([
    { name: "my приложение@eu", lockKey: backendIdentity("s3", { bucket: "b", key: "k" }, "eu") },
  ]);
});

test("another commit has its own layout, under the default branch's rules", async () => {
  expect(await stacksAt(moved)).toMatchObject([{ workspace: "default", githubEnvironment: "prod" }]);
});

test("both paths of a rename have changed", async () => {
  expect(await changedPaths(git, base, moved)).toEqual([CONFIG, "new name.txt", "old name.txt"]);
});

test("a missing file is undefined, but a missing commit is an error", async () => {
  expect(String((await readFirstAt(git, base, ["nothing", "list.json", CONFIG])).bytes)).toContain("eu");
  expect(await readFirstAt(git, base, ["nothing"])).toBeUndefined();
  expect(await readFirstAt(git, base, [".github"])).toBeUndefined();
  await expect(readFirstAt(git, "1".repeat(40), [CONFIG])).rejects.toThrow("no commit");
});

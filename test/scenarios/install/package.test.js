import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Stage } from "../../../scripts/demo/stage.js";
import { readActions } from "../../../scripts/docs/actions.js";
import { files, play } from "../../../scripts/stories/main.js";
import { HOME, loadAction } from "../../world/runner/action.js";
import { story } from "../../world/story.js";

const checkout = fileURLToPath(new URL("../../..", import.meta.url));
const LEFT_OUT = [".git", ".tools", "coverage", "dist", "node_modules", "test"];

let scratch, release;

// npm is offline and its cache is empty, so an install that wanted any package, or a build, would fail.
function run(cwd, program, ...args) {
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

function commitAll(folder) {
  run(folder, "git", "init", "--quiet", "--initial-branch=main");
  run(folder, "git", "add", "--all");
  run(folder, "git", "-c", "user.name=Mira", "-c", "user.email=mira@example.com", "commit", "--message=All");
}

beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "planlock-install-"));
  release = join(scratch, "release");
  for (const name of readdirSync(checkout).filter((name) => !LEFT_OUT.includes(name))) {
    cpSync(join(checkout, name), join(release, name), { recursive: true });
  }
  cpSync(join(HOME, "dist"), join(release, "dist"), { recursive: true });
  commitAll(release);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const SOURCES = {
  "the tarball": () => join(release, run(release, "npm", "pack", "--silent")),
  "a git URL": () => `git+${pathToFileURL(release)}`,
};

for (const [name, source] of Object.entries(SOURCES)) {
  story(`installed from ${name}, the command works and the actions play the main story`, { files }, async (world) => {
    const project = mkdtempSync(join(scratch, "project-"));
    mkdirSync(join(project, "network"));
    writeFileSync(join(project, "network/main.tf"), world.backend("network"));
    writeFileSync(join(project, "package.json"), "{}");
    commitAll(project);

    run(project, "npm", "install", "--no-audit", "--no-fund", source());

    expect(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["planlock"]);
    expect(run(project, join(project, "node_modules/.bin/planlock"), "stacks")).toContain("network");
    for (const { uses } of readActions()) {
      expect(readFileSync(loadAction(join(project, "node_modules", uses)).main, "utf8")).toContain("import");
    }

    world.defaults.action = join(project, "node_modules/planlock");
    await play(world, new Stage(world));
  });
}

test("the bundles come with the licences of what is in them, and of no build tool", () => {
  const text = readFileSync(join(release, "dist/licenses.txt"), "utf8");
  const names = [...text.matchAll(/^-{80}\n(\S+)/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(["@actions/core", "@tree-sitter-grammars/tree-sitter-hcl", "zod"]));
  expect(names).not.toContain("esbuild");
  expect(text).toMatch(/^zod \S+ \(MIT\)\n\nMIT License\n\nCopyright/m);
});

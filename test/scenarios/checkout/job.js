// A job's workspace on the fake GitHub, moved by the product's own adapter. No engine runs, so it is quick.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Git } from "../../../src/core/adapters/git/git.js";
import { basicCredentials, githubRemote, isolatedGit } from "../../../src/core/adapters/git/remote.js";
import { Workspace } from "../../../src/core/adapters/git/workspace.js";
import { GIT_ENV } from "../../fake-github/model/repository.js";
import { checkOut } from "../../world/runner/machine.js";
import { installed } from "../review/installed.js";

export const LFS = "*.zip filter=lfs diff=lfs merge=lfs -text\n";

/** Unlike git, git-lfs cannot resolve `github.localhost`, so it reaches the fake GitHub as its proxy. */
export const withLfs = ({ url }) => ({
  ...installed("git-lfs"),
  ...{ HTTP_PROXY: url, http_proxy: url, NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" },
});

export const gitmodules = (urls) =>
  Object.entries(urls)
    .map(([path, url]) => `[submodule "${path.split("/").at(-1)}"]\n\tpath = ${path}\n\turl = ${url}\n`)
    .join("");

/** Adds a commit to the repository's `main`. */
export function commit(repository, files) {
  const made = repository.commit({ parent: repository.branch("main"), files, by: "mira", message: "Change" });
  repository.setRef("refs/heads/main", made);
  return made;
}

/** Starts from a shallow checkout of `sha`, or else from an empty folder. */
export async function startJob(world, sha, { env = { PATH: "/usr/bin:/bin" }, modulesToken } = {}) {
  const { serverUrl: server } = world;
  const root = mkdtempSync(join(world.dir, "workspace-"));
  const token = world.token({ contents: "read" });
  if (sha) await checkOut(world.hub, root, { sha, ref: "refs/heads/main" });
  let workspace;
  return {
    root,
    /** The setting that `persist-credentials: true` leaves. */
    credentials: [`http.${server}/.extraheader`, `AUTHORIZATION: basic ${basicCredentials(token)}`],
    /** As an earlier step of the job. */
    git: (...args) => promisify(execFile)("git", args, { cwd: root, env: { ...GIT_ENV, ...env } }),
    read: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined),
    async at(target, work) {
      const [git, remote] = [new Git(root, isolatedGit(env)), githubRemote(server, "acme/infra", token)];
      workspace ??= await Workspace.open(git, remote, world.dir, { server, token, modulesToken });
      await workspace.fetchCommits(target);
      return workspace.at(target, async (missing) => work({ missing, workspace }));
    },
  };
}

/** A stack that reads just this path. */
export const readerOf = (path) => ({
  stack: { name: "app", reads: [] },
  tree: { layout: { files: new Map([["app", new Set([path])]]) } },
});

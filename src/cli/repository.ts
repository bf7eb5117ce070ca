import { tmpdir } from "node:os";
import { Git } from "../core/adapters/git/git.js";
import { pinnedFiles } from "../core/adapters/git/pinned-files.js";
import type { Remote } from "../core/adapters/git/remote.js";
import type { Warning } from "../core/domain/stacks/stack.js";
import { quote } from "../core/domain/text/quoting.js";
import { UserError } from "../core/domain/user-error.js";

export const NO_INPUTS = { varFiles: [], backendConfig: [] };

/** The repository around a directory, with what it has checked out. */
export async function openRepository(
  directory?: string,
): Promise<{ git: Git; head: string; branch: string; defaultBranch: string }> {
  const top = await answer(new Git(process.cwd(), process.env), [
    "-C",
    directory ?? ".",
    "rev-parse",
    "--show-toplevel",
  ]);
  if (!top && directory !== undefined)
    throw new UserError(`${quote(directory)} is not a git repository.`, "Give the directory of a clone.");
  if (!top) throw new UserError("This is not a git repository.", "Run the command inside your repository.");
  const git = new Git(top, process.env);
  git.readPinned = besideOrigin(git);
  const [head, branch = "HEAD", remoteHead, usual] = await Promise.all([
    commitOf(git, "HEAD"),
    answer(git, ["symbolic-ref", "--short", "HEAD"]),
    answer(git, ["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]),
    answer(git, ["for-each-ref", "--count=1", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master"]),
  ]);
  if (!head)
    throw new UserError(
      "This repository has no commit yet.",
      "Commit your files, or `git commit --allow-empty`: stacks are read from git.",
    );
  return { git, head, branch, defaultBranch: remoteHead?.replace("origin/", "") ?? usual ?? branch };
}

/** The remote `origin`, which git reaches with the user's own credentials. */
export async function originOf(git: Git): Promise<Remote> {
  const url = await answer(git, ["remote", "get-url", "origin"]);
  if (!url) throw new UserError("This repository has no remote named `origin`.", "Run the command in a clone.");
  return { url, env: {}, ifDenied: "Check that `git fetch origin` works here." };
}

/** Reaches another repository as git reaches `origin`: on its server, and with the user's own credentials. */
function besideOrigin(git: Git): Git["readPinned"] {
  const read = pinnedFiles(tmpdir(), async (repository) => {
    const url = await answer(git, ["remote", "get-url", "origin"]);
    if (!url) {
      throw new UserError(
        `\`extends\` names \`${repository}\`, which is fetched from the server of \`origin\`, and there is no such remote.`,
        "Add it with `git remote add origin URL`, or run the command in a clone.",
      );
    }
    return [{ git, url: url.replace(/[^/:]+\/[^/]+\/?$/, () => `${repository}.git`) }];
  });
  // Being offline is for the user to mend, as a refusal is.
  return async (pin) => {
    const found = await read(pin);
    return found.kind === "unreachable" ? { ...found, kind: "refused" } : found;
  };
}

export const commitOf = (git: Git, ref: string): Promise<string | undefined> =>
  answer(git, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);

export const formatWarning = ({ file, line, message }: Warning): string =>
  `${file}${line === undefined ? "" : `:${line}`}: ${message}`;

async function answer(git: Git, args: string[]): Promise<string | undefined> {
  const { code, stdout } = await git.attempt(args);
  return (code === 0 && stdout.toString().replace(/\n$/, "")) || undefined;
}

// A commit's content beyond its own blobs: submodules, files in Git LFS, and files behind other filters.
import { push } from "../advice.js";
import type { Problem } from "../problem.js";
import { quote } from "../text/quoting.js";
import type { StackAtCommit } from "./at-commit.js";
import type { Tree } from "./files/tree.js";

/** Content that the workspace lacks. The path is from the repository's root, and `detail` is what git said. */
export type Missing = { path: string } & (
  | { kind: "submodule"; detail: string }
  | { kind: "submodule-without-url" }
  | { kind: "lfs"; detail: string }
  | { kind: "lfs-not-installed" }
  | { kind: "filter"; filter: string }
);

export const LFS_POINTER_START = "^version https://(git-lfs|hawser)\\.github\\.com/spec/v1";
const LFS_POINTER = new RegExp(`${LFS_POINTER_START}\\s+(ext-.*\\s+)*oid sha256:[0-9a-f]{64}\\s+size \\d+\\s*$`);

export const isLfsPointer = (text: string): boolean => LFS_POINTER.test(text);

/**
 * Where a stack's reads lead, through links. A stack that reads anything in a submodule counts as reading all of it.
 */
export function pathsReadBy({ stack, tree: { layout } }: Pick<StackAtCommit, "stack" | "tree">, tree: Tree): string[] {
  // A sandbox has a name of its own, and the files of the stack that it copies.
  const originals = layout.files.has(stack.name) ? [stack] : layout.stacks.filter(({ dir }) => dir === stack.dir);
  const files = originals.flatMap(({ name }) => [...(layout.files.get(name) ?? [])]);
  return [...files, ...stack.reads].map((path) => tree.resolve(path) ?? path);
}

export function explainMissing(missing: Missing): Problem {
  const path = quote(missing.path);
  switch (missing.kind) {
    case "submodule":
      return {
        cause: `The submodule ${path} could not be fetched at its recorded commit: ${quote(missing.detail)}.`,
        remedy:
          "Push that commit to the submodule's repository. If it is private, give planlock a `modules-token` that may read it, or on another host an SSH key.",
      };
    case "submodule-without-url":
      return {
        cause: `${path} is committed as a submodule, but \`.gitmodules\` has no valid entry for it.`,
        remedy: push("add it with `git submodule add`, or remove it with `git rm --cached`"),
      };
    case "lfs":
      return {
        cause: `${path} is in Git LFS, and its content could not be fetched${missing.detail && `: ${quote(missing.detail)}`}.`,
        remedy:
          "Upload it with `git lfs push --all origin`, and check that `.gitattributes` tracks it and `.lfsconfig` does not exclude it. Then run this again.",
      };
    case "lfs-not-installed":
      return {
        cause: `${path} is in Git LFS, and this runner has no \`git-lfs\` to fetch its content.`,
        remedy: "Install `git-lfs` in a step before planlock's.",
      };
    case "filter":
      return {
        cause: `${path} needs the git filter ${quote(missing.filter)}, which this checkout has not set up.`,
        remedy: `Set it up in the checkout's own git configuration, as \`git-crypt unlock\` does, in a step before planlock's or in a \`pre\` hook. If the file is right as committed, run ${quote(`git config filter.${missing.filter}.smudge cat`)} there.`,
      };
  }
}

/** As git reads a URL in `.gitmodules`: one that starts with `./` or `../` is relative to the parent's. */
export function submoduleUrl(written: string, parent: string): string {
  if (written.startsWith("./")) return submoduleUrl(`../${written.slice(2)}`, `${parent.replace(/\/$/, "")}/.`);
  if (!written.startsWith("../")) return written;
  const [above, rest] = [parent.replace(/[^/:]+\/?$/, ""), written.slice(3)];
  return /^\.\.?\//.test(rest) ? submoduleUrl(rest, above) : above + rest;
}

/** The address at which a token opens a repository of this GitHub, even if `url` says SSH. Undefined for another host. */
export function urlOnServer(url: string, server: string): string | undefined {
  const { origin, hostname } = new URL(server);
  if (/^https?:/i.test(url)) {
    const web = URL.canParse(url) ? new URL(url) : undefined;
    return web?.origin === origin ? origin + web.pathname.replace(/\/$/, "") : undefined;
  }
  const [, host, path] =
    /^ssh:\/\/(?:[^@/]+@)?([^/:]+)(?::\d+)?\/(.+)/.exec(url) ?? /^(?:[^@/:]+@)?([^/:]+):\/?(.+)/.exec(url) ?? [];
  return host?.toLowerCase() === hostname ? `${origin}/${path}` : undefined;
}

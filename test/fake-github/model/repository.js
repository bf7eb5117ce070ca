import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

export const GIT_ENV = {
  PATH: process.env.PATH,
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
};

const CONFIG = `[core]
  fsync = none
[gc]
  auto = 0
[fastimport]
  unpackLimit = 0
[uploadpack]
  allowAnySHA1InWant = true
  allowFilter = true
[receive]
  autogc = false
  hideRefs = refs/pull
`;

const SCRATCH_REF = "refs/scratch";

function data(content) {
  const bytes = Buffer.from(content);
  return [`data ${bytes.length}\n`, bytes, "\n"];
}

function fileCommand([path, file]) {
  const quoted = JSON.stringify(path);
  if (file === null) return [`D ${quoted}\n`];
  if (file.symlink) return [`M 120000 inline ${quoted}\n`, ...data(file.symlink)];
  if (file.submodule) return [`M 160000 ${file.submodule} ${quoted}\n`];
  if (file.executable) return [`M 100755 inline ${quoted}\n`, ...data(file.executable)];
  return [`M 100644 inline ${quoted}\n`, ...data(file)];
}

/** A real bare repository. Calls are synchronous, so each change is atomic to the server's clients. */
export class Repository {
  #clock;
  #refs = new Map();
  /** The objects in Git LFS, by id. */
  lfs = new Map();

  constructor(root, name, defaultBranch, clock) {
    this.root = root;
    this.dir = join(root, `${name}.git`);
    this.#clock = clock;
    mkdirSync(this.dir, { recursive: true });
    this.git(["init", "--quiet", "--bare", "--template=", `--initial-branch=${defaultBranch}`]);
    appendFileSync(join(this.dir, "config"), CONFIG);
  }

  /** Returns stdout, or undefined on the exit code that `orExit` tolerates. */
  git(args, { input, env, orExit } = {}) {
    const options = { input, env: { ...GIT_ENV, GIT_DIR: this.dir, ...env }, cwd: this.dir, maxBuffer: 2 ** 30 };
    const { status, stdout, stderr, error } = spawnSync("git", args, options);
    if (status === orExit) return undefined;
    if (status !== 0) throw new Error(`git ${args.join(" ")}: ${error ?? stderr}`);
    return String(stdout);
  }

  ref(name) {
    return this.#refs.get(name);
  }

  branch(name) {
    return this.ref(`refs/heads/${name}`);
  }

  /** Deletes the ref if there is no `sha`. */
  setRef(name, sha) {
    this.git(sha ? ["update-ref", name, sha] : ["update-ref", "-d", name]);
    if (sha) this.#refs.set(name, sha);
    else this.#refs.delete(name);
  }

  /** Catches up with a client's push, and returns the refs that it moved. */
  reload() {
    const lines = this.git(["for-each-ref", "--format=%(refname) %(objectname)"]).split("\n").filter(Boolean);
    const old = this.#refs;
    this.#refs = new Map(lines.map((line) => line.split(" ")));
    return [...new Set([...old.keys(), ...this.#refs.keys()])]
      .map((ref) => ({ ref, before: old.get(ref), after: this.ref(ref) }))
      .filter(({ before, after }) => before !== after);
  }

  /** The commit that a branch, ref or full SHA names, if any. */
  resolve(name) {
    const named = this.branch(name) ?? this.ref(name) ?? this.ref(`refs/${name}`);
    if (named || !/^[0-9a-f]{40}$/.test(name)) return named;
    if ([...this.#refs.values()].includes(name)) return name;
    return this.git(["rev-parse", "--quiet", "--verify", `${name}^{commit}`], { orExit: 1 })?.trim();
  }

  /** A file is text, a Buffer, `{ symlink }`, `{ executable }`, `{ submodule: commit }`, or null to delete it. Moves no ref. */
  commit({ parent, files, by, message }) {
    const stream = [
      `commit ${SCRATCH_REF}\nmark :1\ncommitter ${by} <${by}@example.com> ${this.#clock.now() / 1000} +0000\n`,
      ...data(message),
      parent ? `from ${parent}\n` : "",
      ...Object.entries(files).flatMap(fileCommand),
      `\nget-mark :1\nreset ${SCRATCH_REF}\n\n`,
    ];
    const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
    return this.git(["fast-import", "--quiet"], { input }).trim();
  }

  /** Uploads to Git LFS, and returns the pointer to commit. */
  storeInLfs(content) {
    const bytes = Buffer.from(content);
    const oid = createHash("sha256").update(bytes).digest("hex");
    this.lfs.set(oid, bytes);
    return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${bytes.length}\n`;
  }

  commitTree({ tree, parents, by, message }) {
    const identity = { NAME: by, EMAIL: `${by}@example.com`, DATE: this.#clock.iso() };
    const env = Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((role) => Object.entries(identity).map(([k, v]) => [`GIT_${role}_${k}`, v])),
    );
    return this.git(["commit-tree", ...parents.flatMap((sha) => ["-p", sha]), tree], { env, input: message }).trim();
  }

  hasTree(id) {
    return this.git(["cat-file", "-t", id], { orExit: 128 }) === "tree\n";
  }

  /** The merged tree, or undefined on a conflict. */
  mergeTree(base, head) {
    return this.git(["merge-tree", "--write-tree", "--no-messages", base, head], { orExit: 1 })?.trim();
  }

  isAncestor(older, newer) {
    return this.git(["merge-base", "--is-ancestor", older, newer], { orExit: 1 }) !== undefined;
  }

  changedPaths(from, to) {
    return this.git(["diff-tree", "-r", "-z", "--name-only", from, to]).split("\0").filter(Boolean);
  }

  read(commit, path) {
    return this.git(["cat-file", "blob", `${commit}:${path}`], { orExit: 128 });
  }
}

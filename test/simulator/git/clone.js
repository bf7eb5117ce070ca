import { dirname } from "node:path/posix";

export class Fatal extends Error {}

/** One repository on a job's disk. It shares GitHub's store of objects, but has only the commits that it was given. */
export class Clone {
  commits = new Set();
  refs = new Map();
  /** The blob ids of the files that are checked out. */
  index = new Map();
  /** Further indexes, by their `GIT_INDEX_FILE`. */
  indexes = new Map();

  static at(job, folder) {
    if (!job.clones.has(folder)) job.clones.set(folder, new Clone(job, folder));
    return job.clones.get(folder);
  }

  constructor({ disk, world }, folder) {
    Object.assign(this, { disk, folder, objects: world.hub.repository.objects });
  }

  /** The id of a commit or a tree. Undefined if this repository lacks it. */
  find(revision) {
    const [, name, suffix] = /^([^^]*)(.*)$/.exec(revision);
    const id = this.refs.get(name) ?? name;
    if (this.objects.trees.has(id)) return id;
    if (!this.commits.has(id)) return undefined;
    const { tree, parents } = this.objects.commits.get(id);
    return suffix === "^{tree}" ? tree : suffix === "^" ? parents[0] : id;
  }

  resolve(revision) {
    const id = this.find(revision);
    if (!id) throw new Fatal(`bad object ${revision}`);
    return id;
  }

  receive(commit) {
    this.objects.ancestors(commit, this.commits);
  }

  /** The tracked files that are edited or missing. */
  edited() {
    const textOf = (path) => this.disk.find(`${this.folder}/${path}`)?.data?.toString();
    return [...this.index].flatMap(([path, blob]) => (textOf(path) === this.objects.blobs.get(blob) ? [] : path));
  }

  /** With `asFolders`, a folder that has no tracked file stands for all that is in it. */
  untracked({ asFolders } = {}, within = "") {
    const hasTracked = (folder) => [...this.index.keys()].some((path) => path.startsWith(folder));
    return this.disk.list(`${this.folder}/${within}`).flatMap((name) => {
      const path = within + name;
      if (path === ".git" || this.index.has(path)) return [];
      if (!this.disk.find(`${this.folder}/${path}`).entries) return path;
      return asFolders && !hasTracked(`${path}/`) ? `${path}/` : this.untracked({ asFolders }, `${path}/`);
    });
  }

  /** Brings the tracked files to these entries, and writes the files at `again` anew. */
  checkOut(entries, again = []) {
    for (const path of this.index.keys()) if (!entries.has(path)) this.#remove(path);
    for (const [path, blob] of entries) {
      if (this.index.get(path) !== blob || again.includes(path))
        this.disk.put(`${this.folder}/${path}`, this.objects.blobs.get(blob));
    }
    this.index = entries;
  }

  /** Git removes the folders that it leaves empty. */
  #remove(path) {
    this.disk.remove(`${this.folder}/${path}`);
    const folder = dirname(path);
    if (folder !== "." && this.disk.find(`${this.folder}/${folder}`)?.entries.size === 0) this.#remove(folder);
  }
}

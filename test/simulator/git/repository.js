import { MAIN } from "../../fake-github/model/hub.js";
import { Objects } from "./objects.js";

/** GitHub's repository. It has the methods of the fake GitHub's `Repository`, and starts no process. */
export class Repository {
  objects = new Objects();
  /** The commits that can be fetched. A job's own commits are not among them until it pushes them. */
  commits = new Set();
  refs = new Map();
  #clock;

  constructor(clock) {
    this.#clock = clock;
  }

  ref(name) {
    return this.refs.get(name);
  }

  branch(name) {
    return this.ref(`refs/heads/${name}`);
  }

  setRef(name, sha) {
    if (!sha) return void this.refs.delete(name);
    this.refs.set(name, sha);
    this.objects.ancestors(sha, this.commits);
  }

  resolve(name) {
    if (name === "HEAD") return this.branch(MAIN);
    return this.branch(name) ?? this.ref(name) ?? (this.commits.has(name) ? name : undefined);
  }

  commit({ parent, files, by, message }) {
    return this.commitTree({ tree: this.objects.edited(parent, files), parents: parent ? [parent] : [], by, message });
  }

  commitTree({ tree, parents, by, message }) {
    const who = `${by} <${by}@example.com>`;
    const id = this.objects.commit({ tree, parents, who, seconds: this.#clock.now() / 1000, message });
    this.commits.add(id);
    return id;
  }

  hasTree(id) {
    return [...this.commits].some((commit) => this.objects.commits.get(commit).tree === id);
  }

  mergeTree(base, head) {
    const { tree, conflicts } = this.objects.merge(base, head);
    return conflicts.length === 0 ? tree : undefined;
  }

  changedPaths(from, to) {
    return this.objects.changed(from, to);
  }

  isAncestor(older, newer) {
    return this.objects.ancestors(newer).has(older);
  }

  /** Forgets the commits that no ref leads to, as GitHub does some time after a force push. */
  collectGarbage() {
    this.commits = new Set();
    for (const sha of this.refs.values()) this.objects.ancestors(sha, this.commits);
  }
}

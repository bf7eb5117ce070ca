import { createHash } from "node:crypto";

const idOf = (type, body) =>
  createHash("sha1")
    .update(`${type} ${Buffer.byteLength(body)}\0`)
    .update(body)
    .digest("hex");

const byName = ([a], [b]) => (a < b ? -1 : 1);

/** Git's objects, under the ids that git gives them. A tree is kept flat, as blob ids by path. Every file is plain. */
export class Objects {
  blobs = new Map();
  trees = new Map();
  commits = new Map();

  blob(text) {
    const id = idOf("blob", text);
    this.blobs.set(id, text);
    return id;
  }

  tree(entries) {
    const id = treeId([...entries]);
    if (!this.trees.has(id)) this.trees.set(id, new Map([...entries].sort(byName)));
    return id;
  }

  /** `who` is a name and an address, and `seconds` the date. */
  commit({ tree, parents, who, seconds, message }) {
    const people = ["author", "committer"].map((role) => `${role} ${who} ${seconds} +0000`);
    const id = idOf(
      "commit",
      [`tree ${tree}`, ...parents.map((each) => `parent ${each}`), ...people, "", message].join("\n"),
    );
    const depth = 1 + Math.max(0, ...parents.map((parent) => this.commits.get(parent).depth));
    this.commits.set(id, { tree, parents, depth, message });
    return id;
  }

  /** The blob ids of a commit or a tree. */
  entriesOf(id) {
    return this.trees.get(this.commits.get(id)?.tree ?? id);
  }

  /** The texts of a commit or a tree, by path. */
  filesOf(id) {
    return Object.fromEntries([...this.entriesOf(id)].map(([path, blob]) => [path, this.blobs.get(blob)]));
  }

  /** The tree of `from` with these texts in it. Null deletes a file. */
  edited(from, files) {
    const entries = new Map(from && this.entriesOf(from));
    for (const [path, text] of Object.entries(files)) {
      if (text === null) entries.delete(path);
      else entries.set(path, this.blob(text));
    }
    return this.tree(entries);
  }

  /** The paths whose content differs. */
  changed(from, to) {
    const [before, after] = [this.entriesOf(from), this.entriesOf(to)];
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path) !== after.get(path))
      .sort();
  }

  /** Adds a commit and all that it descends from to `found`, and stops at those that `found` has. */
  ancestors(commit, found = new Set()) {
    for (const next = [commit]; next.length > 0;) {
      const id = next.pop();
      if (found.has(id)) continue;
      found.add(id);
      next.push(...this.commits.get(id).parents);
    }
    return found;
  }

  mergeBase(a, b) {
    const ofA = this.ancestors(a);
    const common = [...this.ancestors(b)].filter((id) => ofA.has(id));
    return common.sort((x, y) => this.commits.get(y).depth - this.commits.get(x).depth)[0];
  }

  /** Merges whole files: two edits of one file always conflict, and no rename is followed. `theirs` wins a conflict. */
  merge(ours, theirs) {
    const base = this.mergeBase(ours, theirs);
    const [was, merged, other] = [this.entriesOf(base), new Map(this.entriesOf(ours)), this.entriesOf(theirs)];
    const conflicts = [];
    const [newHere, newThere] = [merged, other].map((side) => [...side].filter(([path]) => !was.has(path)));
    const renamed = (added, path) => added.find(([, blob]) => blob === was.get(path))?.[0];
    for (const path of this.changed(base, theirs)) {
      // One side has renamed the file, and the other has deleted it or given it another name.
      if (!other.has(path) && !merged.has(path) && renamed(newHere, path) !== renamed(newThere, path))
        conflicts.push(path);
      if (![was.get(path), other.get(path)].includes(merged.get(path))) conflicts.push(path);
      if (other.has(path)) merged.set(path, other.get(path));
      else merged.delete(path);
    }
    return { tree: this.tree(merged), conflicts };
  }
}

function treeId(entries) {
  const children = new Map();
  for (const [path, blob] of entries) {
    const end = path.indexOf("/") + 1;
    // With its slash, a folder's name sorts as git sorts it.
    if (end === 0) children.set(path, blob);
    else children.set(path.slice(0, end), [...(children.get(path.slice(0, end)) ?? []), [path.slice(end), blob]]);
  }
  const rows = [...children].sort(byName).flatMap(([name, child]) => {
    const [label, id] = Array.isArray(child)
      ? [`40000 ${name.slice(0, -1)}`, treeId(child)]
      : [`100644 ${name}`, child];
    return [Buffer.from(`${label}\0`), Buffer.from(id, "hex")];
  });
  return idOf("tree", Buffer.concat(rows));
}

// Git's commands that read and make objects. Each returns its output, or `{ code, stdout }`.
import { Fatal } from "./clone.js";

const NONE = "0".repeat(40);
const WHO = "planlock <planlock@invalid>";

export const fields = (texts) => texts.map((text) => `${text}\0`).join("");
const lines = (texts) => texts.map((text) => `${text}\n`).join("");
const linesIn = (input) => input.split("\n").filter(Boolean);

/** The type and the id of `REVISION` or `REVISION:PATH`. */
function lookUp({ clone, objects }, name) {
  if (objects.blobs.has(name)) return ["blob", name];
  const [revision, path] = name.split(/:(.*)/);
  const id = clone.find(revision);
  if (path === undefined) return id && [objects.trees.has(id) ? "tree" : "commit", id];
  const blob = id && objects.entriesOf(id).get(path);
  return blob && ["blob", blob];
}

function catFile(call) {
  const { objects, words, has, input } = call;
  if (has("-e")) return { code: lookUp(call, words[0]) ? 0 : 128 };
  if (words[0] === "blob") {
    const [, id] = lookUp(call, words[1]) ?? [];
    if (!id) throw new Fatal(`Not a valid object name ${words[1]}`);
    return objects.blobs.get(id);
  }
  if (!has("--batch")) return lines(linesIn(input).map((name) => lookUp(call, name)?.join(" ") ?? `${name} missing`));
  const textOf = (id) => objects.blobs.get(id);
  return lines(linesIn(input).map((id) => `${id} blob ${Buffer.byteLength(textOf(id))}\n${textOf(id)}`));
}

/** The paths that a commit changed, from one parent or from nothing. */
const changedBy = (objects, id, parent) => (parent ? objects.changed(parent, id) : [...objects.entriesOf(id).keys()]);

function diffTree({ clone, objects, words, has, input }) {
  if (has("--stdin")) {
    const steps = linesIn(input).map((line) => line.split(" ").map((word) => clone.resolve(word)));
    const listed = steps.map(([id, parent]) => [id, ...changedBy(objects, id, parent)]);
    return fields(listed.filter((step) => step.length > 1).flat());
  }
  const [from, to] = words.map((word) => clone.resolve(word));
  const paths = objects.changed(from, to);
  if (has("--name-only")) return fields(paths);
  return fields(
    paths.flatMap((path) => {
      const ids = [from, to].map((side) => objects.entriesOf(side).get(path));
      const status = !ids[0] ? "A" : !ids[1] ? "D" : "M";
      return [
        `:${ids.map((id) => (id ? "100644" : "000000")).join(" ")} ${ids.map((id) => id ?? NONE).join(" ")} ${status}`,
        path,
      ];
    }),
  );
}

/** Always along first parents. */
function revList({ clone, objects, words: [range], has, valuesOf }) {
  const [to, from] = range
    .split("..")
    .reverse()
    .map((revision) => clone.resolve(revision));
  const excluded = from ? objects.ancestors(from) : new Set();
  const parentsOf = (id) => objects.commits.get(id).parents;
  const found = [];
  for (let id = to; id && !excluded.has(id); [id] = parentsOf(id))
    found.push(has("--parents") ? [id, ...parentsOf(id)].join(" ") : id);
  const newest = found.slice(0, has("-2") ? 2 : valuesOf("--max-count")[0]);
  return lines(has("--reverse") ? newest.reverse() : newest);
}

function mergeBase({ clone, objects, words, has }) {
  const [a, b] = words.map((word) => clone.resolve(word));
  return has("--is-ancestor") ? { code: objects.ancestors(b).has(a) ? 0 : 1 } : lines([objects.mergeBase(a, b)]);
}

function mergeTree({ clone, objects, words }) {
  const { tree, conflicts } = objects.merge(...words.map((word) => clone.resolve(word)));
  return { code: conflicts.length > 0 ? 1 : 0, stdout: fields([tree, ...conflicts]) };
}

function commit({ job, clone, objects, env }, tree, parents, message) {
  const seconds = /^@(\d+)/.exec(env.GIT_COMMITTER_DATE)?.[1] ?? job.world.clock.now() / 1000;
  const id = objects.commit({
    tree,
    parents: parents.map((parent) => clone.resolve(parent)),
    who: WHO,
    seconds,
    message,
  });
  clone.commits.add(id);
  return lines([id]);
}

/** One commit with one file, as the ledger is written. */
function fastImport(call) {
  const stream = /\ndata \d+\n([^]*?)\n(?:from (\w+)\n)?deleteall\nM 100644 inline (\S+)\ndata \d+\n([^]*)\nget-mark/;
  const [, message, parent, path, text] = stream.exec(call.input);
  call.job.world.judge.sent("the ledger", message + text);
  return commit(call, call.objects.edited(undefined, { [path]: text }), parent ? [parent] : [], message);
}

function updateIndex({ clone, env, input }) {
  const index = clone.indexes.get(env.GIT_INDEX_FILE);
  for (const [, mode, id, path] of input.matchAll(/(\d+) (\w+)\t([^\0]*)\0/g)) {
    if (mode === "0") index.delete(path);
    else index.set(path, id);
  }
}

export const OBJECT_COMMANDS = {
  "cat-file": catFile,
  "commit-tree": (call) => commit(call, call.words[0], call.valuesOf("-p"), lines(call.valuesOf("-m")) || call.input),
  "diff-tree": diffTree,
  "fast-import": fastImport,
  "for-each-ref": ({ clone, words: [prefix] }) =>
    lines([...clone.refs].sort().flatMap(([ref, id]) => (ref.startsWith(prefix) ? `${id} ${ref}` : []))),
  "ls-tree": ({ clone, objects, words: [revision] }) =>
    fields([...objects.entriesOf(clone.resolve(revision))].map(([path, id]) => `100644 blob ${id}\t${path}`)),
  "merge-base": mergeBase,
  "merge-tree": mergeTree,
  mktree: ({ objects }) => lines([objects.tree(new Map())]),
  "read-tree": ({ clone, objects, words: [revision], env }) =>
    void clone.indexes.set(env.GIT_INDEX_FILE, new Map(objects.entriesOf(clone.resolve(revision)))),
  "rev-list": revList,
  "rev-parse": ({ clone, words }) => lines(words.map((revision) => clone.resolve(revision))),
  "update-index": updateIndex,
  "write-tree": ({ clone, objects, env }) => lines([objects.tree(clone.indexes.get(env.GIT_INDEX_FILE))]),
};

import { dirname, resolve } from "node:path/posix";

const failure = (code, path) => Object.assign(new Error(`${code}: ${path}`), { code });

/** One job's file system, without links. A file has `data`, and a folder has `entries`. */
export class Disk {
  #nodes = new Map([["/", { entries: new Set(), ctimeMs: 0, birthtimeMs: 0 }]]);
  #now;
  #temporaries = 0;

  constructor(now) {
    this.#now = now;
  }

  find(path) {
    return this.#nodes.get(path) ?? this.#nodes.get(resolve("/", path));
  }

  stat(path) {
    const { data, entries, mode, ctimeMs, birthtimeMs } = this.#get(path);
    const kind = { isFile: () => !entries, isDirectory: () => Boolean(entries), isSymbolicLink: () => false };
    return { ...kind, size: data?.length ?? 0, mode, ctimeMs, mtimeMs: ctimeMs, birthtimeMs };
  }

  read(path) {
    const { data } = this.#get(path);
    if (!data) throw failure("EISDIR", path);
    return data;
  }

  list(path) {
    const { entries } = this.#get(path);
    if (!entries) throw failure("ENOTDIR", path);
    return [...entries].sort();
  }

  /** Every file below a folder, by its path from there. */
  walk(folder) {
    return this.list(folder).flatMap((name) =>
      this.find(`${folder}/${name}`).entries ? this.walk(`${folder}/${name}`).map((path) => `${name}/${path}`) : name,
    );
  }

  write(path, content, mode = 0o644) {
    if (this.find(path)?.entries) throw failure("EISDIR", path);
    this.#add(resolve("/", path), { data: Buffer.from(content), mode });
  }

  /** Writes a file, and any folders that it needs. */
  put(path, content) {
    this.mkdir(dirname(path));
    this.write(path, content);
  }

  mkdir(path) {
    if (this.find(path)?.data) throw failure("EEXIST", path);
    if (this.find(path)) return;
    if (!this.find(dirname(path))) this.mkdir(dirname(path));
    this.#add(resolve("/", path), { entries: new Set(), mode: 0o755 });
  }

  mkdtemp(prefix) {
    const path = `${prefix}${++this.#temporaries}`;
    this.mkdir(path);
    return path;
  }

  remove(given, { force = true, recursive = true } = {}) {
    const path = resolve("/", given);
    const node = force && !this.find(dirname(path))?.data ? this.#nodes.get(path) : this.#get(path);
    if (!node) return;
    if (node.entries && !recursive) throw failure("ERR_FS_EISDIR", path);
    for (const name of [...(node.entries ?? [])]) this.remove(`${path}/${name}`);
    this.#nodes.delete(path);
    this.#nodes.get(dirname(path)).entries.delete(path.slice(path.lastIndexOf("/") + 1));
  }

  #get(path) {
    const node = this.find(path);
    if (node) return node;
    throw failure(this.find(dirname(path))?.data ? "ENOTDIR" : "ENOENT", path);
  }

  #add(path, node) {
    const { entries } = this.#get(dirname(path));
    if (!entries) throw failure("ENOTDIR", path);
    entries.add(path.slice(path.lastIndexOf("/") + 1));
    const ctimeMs = this.#now();
    this.#nodes.set(path, { ...node, ctimeMs, birthtimeMs: this.#nodes.get(path)?.birthtimeMs ?? ctimeMs });
  }
}

// Stands in for `node:fs` and `node:fs/promises`, on the running job's disk.
import * as real from "node:fs/promises";
import { resolve } from "node:path/posix";
import { machine } from "./current.js";
import { notModelled } from "./not-modelled.js";

const disk = () => machine.job.disk;

export const existsSync = (path) => disk().find(path) !== undefined;
export const mkdtempSync = (prefix) => disk().mkdtemp(prefix);
export const statSync = (path, { throwIfNoEntry = true } = {}) =>
  throwIfNoEntry || existsSync(path) ? disk().stat(path) : undefined;
export const realpathSync = (path) => disk().stat(path) && resolve("/", path);

export async function readFile(path, encoding) {
  // The product's own assets, such as its grammar.
  if (path instanceof URL) return real.readFile(path);
  const data = disk().read(path);
  return encoding ? data.toString(encoding) : data;
}

export async function readdir(path, { withFileTypes } = {}) {
  const names = disk().list(path);
  return withFileTypes ? names.map((name) => ({ name, ...disk().stat(`${path}/${name}`) })) : names;
}

export async function rename(from, to) {
  for (const path of disk().find(from)?.entries
    ? disk()
        .walk(from)
        .map((below) => `/${below}`)
    : [""])
    disk().put(to + path, disk().read(from + path));
  disk().remove(from);
}

export const writeFileSync = (path, content) => disk().write(path, content);
export const writeFile = async (path, content, { mode } = {}) => disk().write(path, content, mode);
export const copyFile = async (from, to) => disk().write(to, disk().read(from));
export const mkdir = async (path) => disk().mkdir(path);
export const mkdtemp = async (prefix) => mkdtempSync(prefix);
export const realpath = async (path) => realpathSync(path);
export const stat = async (path) => statSync(path);
export const lstat = stat;
export const rmSync = (path, { force = false, recursive = false } = {}) => disk().remove(path, { force, recursive });
export const rm = async (path, options) => rmSync(path, options);

// Only installing engines and caching providers needs these.
export const chmod = () => notModelled("chmod");
export const createReadStream = () => notModelled("createReadStream");
export const link = () => notModelled("link");
export const symlinkSync = () => notModelled("symlinkSync");

import { parseManifest, type Manifest, type Place } from "../../domain/plan/manifest.js";

export type CarriedFile = Place & { executable: boolean; data: Buffer };

/** All that an apply on another runner needs beside the commit. It is a zip, so that an unsealed one is easy to read. */
export interface Bundle {
  manifest: Omit<Manifest, "files">;
  plan: Buffer;
  /** The output of `show -json`, so that a rollback can be judged without installing the plan's providers. */
  json?: Buffer;
  files: CarriedFile[];
}

/** The files of a bundle's zip, by name. */
export type Entries = Record<string, Buffer>;

export const MANIFEST = "manifest.json";
/** It is most of a bundle, and only a rollback reads it. */
export const PLAN_JSON = "plan.json";

/**
 * A file's name in the zip.
 * `..` becomes `^`, so that no entry leads out of the folder that the zip is unpacked into.
 */
const entryOf = ({ from, path }: Place) => `${from}/${path.replace(/^\//, "").replace(/(?<=^|\/)\.\.(?=\/)/g, "^")}`;

export function packBundle({ manifest, plan, json, files }: Bundle): Entries {
  const listed = files.map(({ data, ...file }) => file);
  return {
    [MANIFEST]: Buffer.from(JSON.stringify({ ...manifest, files: listed }, null, 2)),
    tfplan: plan,
    ...(json && { [PLAN_JSON]: json }),
    ...Object.fromEntries(files.map((file) => [entryOf(file), file.data])),
  };
}

export function unpackBundle(entries: Entries): Bundle {
  const { files, ...manifest } = manifestIn(entries);
  return {
    manifest,
    plan: read(entries, "tfplan"),
    json: entries[PLAN_JSON],
    files: files.map((file) => ({ ...file, data: read(entries, entryOf(file)) })),
  };
}

/** Needs only the manifest beside it, by which a bundle from a newer version is refused. */
export function planJsonIn(entries: Entries): Buffer | undefined {
  manifestIn(entries);
  return entries[PLAN_JSON];
}

const manifestIn = (entries: Entries) => parseManifest(read(entries, MANIFEST).toString());

function read(entries: Entries, name: string): Buffer {
  const data = entries[name];
  if (!data) throw new Error(`the bundle lacks ${name}`);
  return data;
}

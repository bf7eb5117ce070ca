import { strToU8, unzipSync, zipSync } from "fflate";
import { parseManifest, type Manifest, type Place } from "../../domain/plan/manifest.js";

export type CarriedFile = Place & { executable: boolean; data: Uint8Array };

/** All that an apply on another runner needs beside the commit. It is a zip, so that an unsealed one is easy to read. */
export interface Bundle {
  manifest: Omit<Manifest, "files">;
  plan: Uint8Array;
  /** The output of `show -json`, so that a rollback can be judged without installing the plan's providers. */
  json?: Uint8Array;
  files: CarriedFile[];
}

/**
 * A file's name in the zip.
 * `..` becomes `^`, so that no entry leads out of the folder that the zip is unpacked into.
 */
const entryOf = ({ from, path }: Place) => `${from}/${path.replace(/^\//, "").replace(/(?<=^|\/)\.\.(?=\/)/g, "^")}`;

export function packBundle({ manifest, plan, json, files }: Bundle): Uint8Array {
  const listed = files.map(({ data, ...file }) => file);
  const entries = {
    "manifest.json": strToU8(JSON.stringify({ ...manifest, files: listed }, null, 2)),
    tfplan: plan,
    ...(json && { "plan.json": json }),
    ...Object.fromEntries(files.map((file) => [entryOf(file), file.data])),
  };
  // Sealing compresses it as a whole, which is both quicker and smaller.
  return zipSync(entries, { level: 0 });
}

/** The plan's JSON is most of a bundle, and only a rollback reads it. */
export function unpackBundle(zip: Uint8Array, { withJson = true } = {}): Bundle {
  const entries = unzipSync(zip, { filter: ({ name }) => withJson || name !== "plan.json" });
  const read = (name: string) => {
    const data = entries[name];
    if (!data) throw new Error(`the bundle lacks ${name}`);
    return data;
  };
  const { files, ...manifest } = parseManifest(Buffer.from(read("manifest.json")).toString());
  return {
    manifest,
    plan: read("tfplan"),
    json: entries["plan.json"],
    files: files.map((file) => ({ ...file, data: read(entryOf(file)) })),
  };
}

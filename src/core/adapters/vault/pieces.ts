// Seals and opens a plan's bundle. Its large entries are cut into pieces, which are sealed one by one and stored beside
// it. So memory never holds a whole sealed copy of them, and stacks that carry equal files share the pieces.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { zipSync } from "fflate";
import * as z from "zod";
import { sha256 } from "../../domain/digest.js";
import type { StoredFile } from "../../domain/ledger/references.js";
import { UserError } from "../../domain/user-error.js";
import { unzip } from "../unzip.js";
import type { Artifacts, Content, Retrieved } from "./artifacts.js";
import type { Entries } from "./bundle.js";
import type { Keyring } from "./keyring.js";

const SIZES = { smallestCut: 256 * 2 ** 10, piece: 16 * 2 ** 20 };

/** The zip's entry that lists those which are in pieces. Each piece is known by the SHA-256 of its sealed bytes. */
const INDEX = "pieces.json";
const Index = z.record(z.string(), z.object({ size: z.number(), pieces: z.array(z.hash("sha256")) }));

const fileOf = (digest: string) => `${digest}.piece`;

/** What has to be in one artifact. The pieces are by their files' names. */
export interface SealedPlan {
  bundle: Buffer;
  pieces: Map<string, Content>;
}

/** Keeps a job's pieces on disk until they are uploaded. */
export class Sealer {
  /** The digest of each sealed piece, by that of its content. */
  private readonly known = new Map<string, Promise<string>>();

  constructor(
    private readonly scratch: string,
    private readonly sizes = SIZES,
  ) {}

  async seal(keys: Keyring, entries: Entries): Promise<SealedPlan> {
    const zipped: Entries = {};
    const index: z.infer<typeof Index> = {};
    for (const [name, data] of Object.entries(entries)) {
      if (data.length < this.sizes.smallestCut) zipped[name] = data;
      else index[name] = { size: data.length, pieces: await this.cut(keys, data) };
    }
    const files = Object.values(index).flatMap(({ pieces }) => pieces.map(fileOf));
    if (files.length > 0) zipped[INDEX] = Buffer.from(JSON.stringify(index));
    // Sealing compresses the zip as a whole, which is both quicker and smaller.
    return { bundle: keys.seal("plan", zipSync(zipped, { level: 0 })), pieces: this.onDisk(files) };
  }

  private onDisk(files: string[]): Map<string, Content> {
    return new Map(files.map((file) => [file, () => readFile(join(this.scratch, file))]));
  }

  private async cut(keys: Keyring, data: Uint8Array): Promise<string[]> {
    const digests: string[] = [];
    for (let start = 0; start < data.length; start += this.sizes.piece) {
      const piece = data.subarray(start, start + this.sizes.piece);
      const content = sha256(piece);
      const digest = this.known.get(content) ?? this.keep(keys.seal("piece", piece));
      this.known.set(content, digest);
      digests.push(await digest);
    }
    return digests;
  }

  private async keep(sealed: Buffer): Promise<string> {
    const digest = sha256(sealed);
    await writeFile(join(this.scratch, fileOf(digest)), sealed);
    return digest;
  }
}

/** Gives the file of that name which is stored beside a bundle, if it has that digest. */
export type ReadPiece = (file: string, sha256: string) => Promise<Buffer | undefined>;

/** The `wanted` entries of an unsealed bundle. Every piece must be there, wanted or not. */
export async function joinPieces(
  keys: Keyring,
  zip: Uint8Array,
  readPiece: ReadPiece,
  wanted: (entry: string) => boolean = () => true,
): Promise<{ entries: Entries; pieces: SealedPlan["pieces"] }> {
  const { [INDEX]: listed, ...entries } = unzip(zip, (name) => name === INDEX || wanted(name));
  const index = listed ? Index.parse(JSON.parse(listed.toString())) : {};
  const pieces: SealedPlan["pieces"] = new Map();
  for (const [name, { size, pieces: digests }] of Object.entries(index)) {
    const whole = wanted(name) ? (entries[name] = Buffer.alloc(size)) : undefined;
    let filled = 0;
    for (const digest of digests) {
      const read = readerOf(readPiece, digest);
      const sealed = await read();
      if (whole) filled += keys.unseal(sealed).data.copy(whole, filled);
      pieces.set(fileOf(digest), read);
    }
  }
  return { entries, pieces };
}

class PieceLost extends UserError {}

const readerOf = (readPiece: ReadPiece, digest: string) => async () => {
  const sealed = await readPiece(fileOf(digest), digest);
  if (sealed) return sealed;
  throw new PieceLost(
    `The plan's piece \`${fileOf(digest)}\` is missing or altered.`,
    "Unzip the whole artifact into one folder, or make the plan again.",
  );
};

type OpenedPlan = { kind: "found"; entries: Entries; sealed: SealedPlan } | Exclude<Retrieved, { kind: "found" }>;

/** Downloads and unseals the `wanted` entries of a saved plan. */
export async function retrievePlan(
  artifacts: Pick<Artifacts, "retrieve">,
  keys: Keyring,
  stored: StoredFile,
  wanted: (entry: string) => boolean,
): Promise<OpenedPlan> {
  const retrieved = await artifacts.retrieve(stored);
  if (retrieved.kind !== "found") return retrieved;
  try {
    const zip = keys.unseal(retrieved.data).data;
    const { entries, pieces } = await joinPieces(keys, zip, beside(artifacts, stored), wanted);
    return { kind: "found", entries, sealed: { bundle: retrieved.data, pieces } };
  } catch (error) {
    if (error instanceof PieceLost) return { kind: "altered" };
    throw error;
  }
}

const beside =
  (artifacts: Pick<Artifacts, "retrieve">, bundle: StoredFile): ReadPiece =>
  async (file, sha256) => {
    const piece = await artifacts.retrieve({ ...bundle, file, sha256 });
    return piece.kind === "found" ? piece.data : undefined;
  };

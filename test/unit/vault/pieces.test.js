import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Keyring } from "../../../src/core/adapters/vault/keyring.js";
import { retrievePlan, Sealer } from "../../../src/core/adapters/vault/pieces.js";
import { sha256 } from "../../../src/core/domain/digest.js";

const keys = Keyring.from("a-key-that-is-long-enough-to-be-accepted");
const scratch = mkdtempSync(join(tmpdir(), "planlock-pieces-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const newSealer = () => new Sealer(scratch, { smallestCut: 10, piece: 100 });
const entries = { empty: Buffer.alloc(0), small: randomBytes(9), even: randomBytes(200), odd: randomBytes(201) };

/** Opens a sealed plan from an artifact whose files `damage` may change. */
async function reopen({ bundle, pieces }, { damage = () => {}, wanted = () => true } = {}) {
  const files = new Map([["app.sealed", bundle]]);
  for (const [file, read] of pieces) files.set(file, await read());
  damage(files, [...pieces.keys()]);
  const retrieve = async ({ file, sha256: digest }) =>
    files.has(file) && sha256(files.get(file)) === digest
      ? { kind: "found", data: files.get(file) }
      : { kind: "altered" };
  return retrievePlan({ retrieve }, keys, { file: "app.sealed", sha256: sha256(bundle) }, wanted);
}

test("large entries are cut into pieces, and joined again", async () => {
  const sealed = await newSealer().seal(keys, entries);
  expect(sealed.pieces.size).toBe(5);
  expect((await reopen(sealed)).entries).toEqual(entries);
});

test("a piece shows neither its content nor that content's digest", async () => {
  const content = randomBytes(100);
  const [[file, read]] = (await newSealer().seal(keys, { content })).pieces;
  expect((await read()).includes(content.subarray(40, 60))).toBe(false);
  expect(file).not.toContain(sha256(content));
});

test("stacks that are sealed side by side share the pieces of an equal file", async () => {
  const sealer = newSealer();
  const stacks = ["one", "two"].map((name) => ({ [name]: Buffer.from(entries.odd), tfplan: randomBytes(50) }));
  const sealed = await Promise.all(stacks.map((each) => sealer.seal(keys, each)));

  expect(new Set(sealed.flatMap(({ pieces }) => [...pieces.keys()])).size).toBe(3 + 1 + 1);
  for (const index of [0, 1]) expect((await reopen(sealed[index])).entries).toEqual(stacks[index]);
});

test("an entry that is not wanted is left out, and its pieces still pass to the next artifact", async () => {
  const opened = await reopen(await newSealer().seal(keys, entries), { wanted: (name) => name === "even" });
  expect(opened.entries).toEqual({ even: entries.even });
  expect((await reopen(opened.sealed)).entries).toEqual(entries);
});

test.each([
  ["missing", (files, [first]) => files.delete(first)],
  ["cut short", (files, [first]) => files.set(first, files.get(first).subarray(0, -1))],
  ["another's copy", (files, [first, second]) => files.set(first, files.get(second))],
])("a plan is altered if a piece is %s, even one that is not wanted", async (_, damage) => {
  const sealed = await newSealer().seal(keys, entries);
  expect(await reopen(sealed, { damage, wanted: () => false })).toEqual({ kind: "altered" });
});

import { unzip } from "../../../src/core/adapters/unzip.js";
import { unpackBundle } from "../../../src/core/adapters/vault/bundle.js";
import { Keyring } from "../../../src/core/adapters/vault/keyring.js";
import { joinPieces } from "../../../src/core/adapters/vault/pieces.js";
import { decodeHolding } from "../../../src/core/domain/ledger/lock-records.js";
import { parseResult } from "../../../src/core/domain/plan/results.js";
import { markerIn } from "../../../src/core/domain/render/markers.js";
import { stored, storedAs } from "./formats.js";

const marked = storedAs(/\/marked-/).map((path) => JSON.parse(stored(path)));
const bodies = marked.flatMap(({ bodies }) => bodies);
const payloads = marked.flatMap(({ deployments }) => deployments);

// A reader drops what it does not know, so opening alone would not show a renamed field.
test.each(storedAs(/\.sealed$/))("%s opens, and loses nothing", async (path) => {
  const keyring = Keyring.from(JSON.parse(stored(path.replace(".sealed", ".json"))).key);
  const { holds, data } = keyring.unseal(stored(path));
  const { manifest, plan, files } = unpackBundle((await joinPieces(keyring, data)).entries);
  const entries = unzip(data, () => true);

  expect(holds).toBe("plan");
  expect({ ...manifest, files }).toMatchObject(JSON.parse(entries["manifest.json"]));
  expect(Buffer.from(plan).equals(entries.tfplan)).toBe(true);
  expect(manifest.key).toBe(keyring.fingerprintKey().id);
});

test.each(storedAs(/\/report\.json$/))("%s opens, and loses nothing", (path) => {
  expect(parseResult(stored(path).toString())).toMatchObject(JSON.parse(stored(path)));
});

test("the markers of comments and issues are recognised", () => {
  const kinds = bodies.map((body) => {
    const [, name, , value] = body.split(" ");
    const kind = name.replace("planlock:", "");
    expect(markerIn(body, kind)).toBe(value);
    return kind;
  });
  expect(kinds).toEqual(expect.arrayContaining(["plan", "reply", "issue", "lock"]));
});

test.each([
  ["deployments", payloads.map(({ marker }) => `<!-- ${marker} -->`)],
  ["issues", bodies.filter((body) => body.startsWith("<!-- planlock:lock"))],
])("lock records in %s open, and lose nothing", (_, records) => {
  expect(records).not.toEqual([]);
  for (const encoded of records.map((record) => markerIn(record, "lock"))) {
    expect(decodeHolding(encoded)).toMatchObject(JSON.parse(Buffer.from(encoded, "base64url")));
  }
});

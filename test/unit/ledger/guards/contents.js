// States as jobs read them, and the ledger's records of them.
import { Keyring } from "../../../../src/core/adapters/vault/keyring.js";
import { digestOfContents, inventoriesOf } from "../../../../src/core/domain/plan/inventory.js";
import { Scrubber } from "../../../../src/core/domain/scrubber.js";

export const [OLD, NEW] = ["o", "n"].map((letter) => letter.repeat(32));
export const keysOf = (ring) => Keyring.from(ring).fingerprintKeys();

/** `objects` has each object's size by its name, which is its id too. */
export function seen(objects, { ring = OLD, ...version } = {}) {
  const resources = Object.entries(objects).map(([name, size]) => ({
    ...{ mode: name === "read" ? "data" : "managed", type: "vm", name },
    instances: [{ attributes: { id: name, size } }],
  }));
  const state = { version: 4, lineage: "one", serial: 5, resources, ...version };
  return inventoriesOf(JSON.stringify(state), keysOf(ring), new Scrubber());
}

export function known(objects, more) {
  const [inventory] = seen(objects);
  return { stack: "app", inventory, digest: digestOfContents(inventory), at: 0, sequence: 0, ...more };
}

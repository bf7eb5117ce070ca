import fc from "fast-check";
import { unzip } from "../../../src/core/adapters/unzip.js";
import { unpackBundle } from "../../../src/core/adapters/vault/bundle.js";
import { Keyring } from "../../../src/core/adapters/vault/keyring.js";
import { parseLedger, serialiseLedger } from "../../../src/core/domain/ledger/format.js";
import { decodeHolding, encodeHolding } from "../../../src/core/domain/ledger/lock-records.js";
import { UserError } from "../../../src/core/domain/user-error.js";
import { stored } from "../compatibility/formats.js";

const SEEDED = { seed: 1, numRuns: 300 };
const ledger = stored("1/ledger-pull.json").toString().trim();
const keyring = Keyring.from(JSON.parse(stored("1/bundle.json")).key);
const sealed = stored("1/bundle.sealed");

const pathsIn = (value) =>
  value && typeof value === "object"
    ? Object.entries(value).flatMap(([key, part]) => [[key], ...pathsIn(part).map((path) => [key, ...path])])
    : [];

test("a ledger that ends early is damaged, never empty", () => {
  const property = fc.property(fc.nat(ledger.length - 1), (length) => {
    expect(() => parseLedger(ledger.slice(0, length))).toThrow("is damaged");
  });
  fc.assert(property, SEEDED);
});

test("a ledger with any one value replaced is read, or refused with a remedy", () => {
  const outcomes = new Set();
  const property = fc.property(fc.constantFrom(...pathsIn(JSON.parse(ledger))), fc.jsonValue(), (path, value) => {
    const state = JSON.parse(ledger);
    path.slice(0, -1).reduce((part, key) => part[key], state)[path.at(-1)] = value;
    try {
      expect(JSON.parse(serialiseLedger(parseLedger(JSON.stringify(state)))).format).toBe(2);
      outcomes.add("read");
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      outcomes.add("refused");
    }
  });
  fc.assert(property, SEEDED);
  expect(outcomes.size).toBe(2);
});

test("a lock record keeps any names, and one that ends early is no record", () => {
  const name = fc.string({ unit: "grapheme" });
  const property = fc.property(name, name, fc.nat(), (holder, stack, cut) => {
    const holding = { holder, serial: 1, stacks: { key: stack } };
    const encoded = encodeHolding(holding);
    expect(decodeHolding(encoded)).toEqual(holding);
    expect(decodeHolding(encoded.slice(0, cut % encoded.length))).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test("a sealed bundle with any bytes spliced in is refused with a remedy", () => {
  const property = fc.property(fc.nat(sealed.length), fc.nat(40), fc.uint8Array(), (at, dropped, added) => {
    const damaged = Buffer.concat([sealed.subarray(0, at), added, sealed.subarray(at + dropped)]);
    fc.pre(!damaged.equals(sealed));
    expect(() => keyring.unseal(damaged)).toThrow(UserError);
  });
  fc.assert(property, SEEDED);
});

test("a bundle that ends early is refused, even without its seal", () => {
  const { data } = keyring.unseal(sealed);
  const property = fc.property(fc.nat(data.length - 1), (length) => {
    expect(() => unpackBundle(unzip(data.subarray(0, length), () => true))).toThrow();
  });
  fc.assert(property, SEEDED);
});

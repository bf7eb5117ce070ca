import { Keyring } from "../../../src/core/adapters/vault/keyring.js";
import { UserError } from "../../../src/core/domain/user-error.js";

const [OLD, NEW] = ["old", "new"].map((word) => word.repeat(11));
const [before, during, after] = [OLD, `${NEW}\r\n ${OLD}\n`, NEW].map((keys) => Keyring.from(keys));

const data = Buffer.from("password = hunter2\nand a second line");
const sealed = before.seal("plan", data);
const withHeader = (from, to) => Buffer.from(sealed.toString("latin1").replace(from, to), "latin1");

test("what is sealed opens as it was, shows neither data nor key, and never looks the same twice", () => {
  expect(before.unseal(sealed)).toEqual({ holds: "plan", data });
  expect(before.unseal(before.seal("state", Buffer.alloc(0)))).toEqual({ holds: "state", data: Buffer.alloc(0) });
  expect(sealed.toString("latin1")).not.toMatch(/hunter2|oldold/);
  expect(before.seal("plan", data)).not.toEqual(sealed);
});

test("during a rotation both keys open and the first seals; afterwards the missing key is named", () => {
  expect(during.unseal(sealed).data).toEqual(data);
  expect(after.unseal(during.seal("plan", data)).data).toEqual(data);
  expect(() => after.unseal(sealed)).toThrow(`sealed with the key \`${before.fingerprintKey().id}\``);
});

test("digests and fingerprint keys outlive a rotation, and an unknown key proves nothing", () => {
  const digest = before.digest("TF_VAR_size=1");
  expect(during.verifies("TF_VAR_size=1", digest)).toBe(true);
  expect(during.verifies("TF_VAR_size=2", digest)).toBe(false);
  expect(after.verifies("TF_VAR_size=1", digest)).toBeUndefined();
  expect(during.fingerprintKey(before.fingerprintKey().id)).toEqual(before.fingerprintKey());
  expect(during.fingerprintKey().secret).not.toEqual(before.fingerprintKey().secret);
});

test("a file with any one byte altered is refused", () => {
  for (let at = 0; at < sealed.length; at++) {
    const altered = Buffer.from(sealed);
    altered[at] ^= 1;
    expect(() => before.unseal(altered)).toThrow(UserError);
  }
  expect(() => before.unseal(withHeader('"plan"', '"state"'))).toThrow("altered or cut short");
});

test("a file cut at any length, or made longer, is refused", () => {
  const header = sealed.indexOf("\n") + 1;
  for (let length = 0; length < sealed.length; length++) {
    const why = length < header ? "not sealed by planlock" : "altered or cut short";
    expect(() => before.unseal(sealed.subarray(0, length))).toThrow(why);
  }
  expect(() => before.unseal(Buffer.concat([sealed, Buffer.from("\n")]))).toThrow("altered or cut short");
});

test("a newer format is named as such", () => {
  expect(() => before.unseal(withHeader('"format":2', '"format":3'))).toThrow("newer format 3");
});

test("a blank input is no key, and a short key is refused wherever it stands", () => {
  expect(Keyring.from(" \n")).toBeUndefined();
  expect(() => Keyring.from(`${NEW},${"x".repeat(31)}`)).toThrow("shorter than 32 characters");
});

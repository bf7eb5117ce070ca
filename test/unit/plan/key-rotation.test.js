import { Keyring } from "../../../src/core/adapters/vault/keyring.js";
import { differences, digestToRecord, fingerprintUnder, namesOf } from "../../../src/core/domain/plan/fingerprint.js";
import { isPublishedPlan } from "../../../src/core/domain/rules/reviewed.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { contextOf } from "./context.js";
import { planOf, resource } from "./plans.js";

const [OLD, NEW] = ["old", "new"].map((word) => word.repeat(11));
const [before, during, after] = [OLD, `${NEW}\n${OLD}`, NEW].map((keys) => Keyring.from(keys));
const context = await contextOf({ "main.tf": 'resource "a" "x" {}\nresource "a" "y" {}\n' });

/** The fingerprint of a plan that creates an object with each of these values. */
const print = (ring, values) => {
  const creates = Object.entries(values).map(([name, input]) => resource(`a.${name}`, "create", { after: { input } }));
  return fingerprintUnder(ring.fingerprintKeys(), planOf(...creates), new Scrubber(), context);
};

test("a merge, a train or a group is compared with plans from before the rotation and during it", () => {
  const reviewed = [print(before, { x: 1 }), print(during, { y: 1 })];
  expect(differences(print(during, { x: 1, y: 1 }), reviewed)).toEqual([]);
  expect(differences(print(during, { x: 2, y: 1 }), reviewed)).toMatchObject([{ kind: "changed", address: "a.x" }]);
});

test("once the old key is gone, only plans that were made with the new one can be compared", () => {
  expect(differences(print(after, { x: 1 }), [print(during, { x: 1 })])).toEqual([]);
  expect(differences(print(after, { x: 1 }), [print(before, { x: 1 })])).toEqual([{ kind: "key" }]);
});

test("the same plan keeps its id, and so its approvals; another gets the new key's", () => {
  const { digest } = print(before, { x: 1 });
  expect(digestToRecord(print(during, { x: 1 }), digest)).toBe(digest);
  expect(digestToRecord(print(during, { x: 2 }), digest)).toBe(print(after, { x: 2 }).digest);
});

test.each([
  ["it is the same plan", 1, 1, true],
  ["it now has other values", 1, 2, false],
  ["another plan was published", 2, 1, false],
])("a plan that kept its id is opened without the old key, and %s", (_, shown, now, expected) => {
  const published = { summary: "", fingerprint: print(before, { x: shown }).digest };
  const opened = { summary: "", fingerprint: print(after, { x: now }), sealedAs: namesOf(print(during, { x: 1 })) };
  expect(isPublishedPlan({ ...opened, remadeForSandbox: false }, published)).toBe(expected);
});

// Version 1.0.0 counted credentials and ever-changing values. What was approved under it must still match.
import { answersTo, differences, digestToRecord, fingerprint } from "../../../src/core/domain/plan/fingerprint.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { contextOf } from "../plan/context.js";
import { KEY, planWith, resource } from "../plan/plans.js";

/** As that version computed them for `print("first")`. */
const EARLIER = {
  plan: "2adb5d7a661a7458d075d8da6d2a3921158d9e726262b61267d0b66fcfc20d58",
  entry: "b6c9dcf5bbac435e900a3f5bc731e378cee5bb0aef7b03649479090912e7867e",
};

const MAIN = `
data "d" "login" {}
provider "p" {
  token = data.d.login.value
}
resource "a" "b" {
  at = timestamp()
}
`;

async function print(token) {
  const before = { id: "1", at: "2026-01-01T00:00:00Z" };
  const change = { before, after: {}, after_unknown: { id: true, at: true }, replace_paths: [["at"]] };
  const plan = planWith({
    resource_changes: [resource("a.b", "delete,create", change, { provider_name: "x/p" })],
    configuration: { provider_config: { p: { name: "p", full_name: "x/p" } } },
  });
  const login = { mode: "data", type: "d", name: "login", instances: [{ attributes: { value: token } }] };
  const context = await contextOf({ "main.tf": MAIN }, { state: JSON.stringify({ resources: [login] }) });
  return fingerprint(plan, KEY, new Scrubber(), context);
}

test("a plan answers to its earlier digest, and keeps it as its id", async () => {
  const [same, other] = [await print("first"), await print("second")];
  expect([answersTo(same, EARLIER.plan), answersTo(other, EARLIER.plan)]).toEqual([true, false]);
  expect([digestToRecord(same, EARLIER.plan), digestToRecord(other, EARLIER.plan)]).toEqual([
    EARLIER.plan,
    same.digest,
  ]);

  const entries = same.entries.map((entry) => ({ ...entry, digest: EARLIER.entry, recurs: undefined }));
  expect(differences(same, [{ ...same, entries }])).toEqual([]);
  expect(differences(other, [{ ...same, entries }])).toHaveLength(1);
});

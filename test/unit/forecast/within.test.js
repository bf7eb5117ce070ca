// Which real plans an approved forecast covers.
import { doesNoMore } from "../../../src/core/domain/plan/extent.js";
import { differences, fingerprint, isWithinForecast } from "../../../src/core/domain/plan/fingerprint.js";
import { digestValue, fillsIn } from "../../../src/core/domain/plan/value-digests.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { contextOf } from "../plan/context.js";
import { KEY, planWith, resource } from "../plan/plans.js";

const UNKNOWN = "?";
const isParent = (value) => typeof value === "object" && value !== null;
const mapped = (value, each) =>
  Array.isArray(value)
    ? value.map(each)
    : Object.fromEntries(Object.entries(value).map(([key, part]) => [key, each(part)]));
const maskOf = (value) => (isParent(value) ? mapped(value, maskOf) : value === UNKNOWN);
const knownOf = (value) => (isParent(value) ? mapped(value, knownOf) : value === UNKNOWN ? null : value);

test.each([
  ["a", "?", true],
  ["?", "?", true],
  ["?", "a", false],
  ["b", "a", false],
  ["?", { a: "?" }, false],
  ["?", { a: 1 }, false],
  [{ a: 1 }, { a: 1 }, true],
  [{ a: 1, b: 2 }, { a: 1, b: "?" }, true],
  [{ a: 1 }, { a: 1, b: "?" }, true],
  [{ b: 2 }, { a: 1, b: "?" }, false],
  [{ a: 3, b: 2 }, { a: 1, b: "?" }, false],
  [{ a: 1, b: 2, c: 3 }, { a: 1, b: "?" }, false],
  [{ a: "?", b: 2 }, { a: 1, b: "?" }, false],
  ["a", { a: "?" }, false],
  [[1], { a: "?" }, false],
  [{ a: 1 }, ["?"], false],
  [[1, 2], [1, "?"], true],
  [[2, 1], [1, "?"], true],
  [[1], [1, "?"], true],
  [[2], [1, "?"], false],
  [[2, 3], [1, "?"], false],
  [[1, 2, 3], [1, "?"], false],
  [[2, 1], [1, 2], false],
  [[1, 2, 3], ["?", 1, "?"], true],
  [[1, 2, 3], [1, 1, "?"], false],
  [
    [
      { port: 80, from: "x" },
      { port: 22, from: "y" },
    ],
    [
      { port: 22, from: "?" },
      { port: 80, from: "?" },
    ],
    true,
  ],
  [
    [
      { port: 80, from: "x" },
      { port: 80, from: "y" },
    ],
    [
      { port: 22, from: "?" },
      { port: 80, from: "?" },
    ],
    false,
  ],
])("%j fills in %j: %s", (real, open, expected) => {
  const digests = (value) => digestValue(knownOf(value), maskOf(value), JSON.stringify);
  expect(fillsIn(digests(real), digests(open))).toBe(expected);
});

const sourceWith = ({ role = "reader", state = "net", more = "" } = {}) => `
data "terraform_remote_state" "net" { backend = "${state}" }
variable "size" {}
variable "subnet" {}
locals { role = { data = "${role}" }.data }
resource "db" "main" {
  subnet = "\${data.terraform_remote_state.net.outputs.id}:\${local.role}:\${var.size}:\${var.subnet}"
  zone   = "a"
  ${more}
}`;

const BEFORE = { id: "1", subnet: "old", zone: "a", tags: { a: "1" } };
const change = (actions, after, before = BEFORE) =>
  resource("db.main", actions, { before, after: knownOf({ ...before, ...after }), after_unknown: maskOf(after) });

async function print(changes, { assumed, unit = "unit", variables, ...source } = {}) {
  const values = { size: "small", subnet: assumed ? "placeholder" : "real", ...variables };
  const plan = planWith({ variables: mapped(values, (value) => ({ value })), resource_changes: changes });
  const context = await contextOf({ "main.tf": sourceWith(source) }, { upstream: { assumed, unit } });
  context.source.data = new Map([["data.terraform_remote_state.net", { outputs: { id: assumed ? "old" : "new" } }]]);
  return fingerprint(plan, KEY, new Scrubber(), context);
}

const forecastOf = (...changes) => print(changes, { assumed: ["data.terraform_remote_state.net", "var.subnet"] });
const REPLACED = change("delete,create", { id: "?", subnet: "?", tags: { a: "2", b: "?" } });
const FILLED = { id: "?", subnet: "new", tags: { a: "2", b: "x" } };
const PROVISIONER = 'provisioner "local-exec" { command = "rm" }';

test.each([
  ["fills in the unknowns", [change("delete,create", FILLED)], {}, []],
  ["leaves an unknown unknown", [change("delete,create", { ...FILLED, subnet: "?" })], {}, []],
  ["updates in place", [change("update", { subnet: "new" })], {}, []],
  [
    "overwrites another value with an unknown one",
    [change("delete,create", FILLED, { ...BEFORE, subnet: "other" })],
    {},
    [],
  ],
  ["does nothing", [], {}, []],
  ["destroys", [resource("db.main", "delete", { before: BEFORE })], {}, ["action"]],
  ["replaces in the other order", [change("create,delete", FILLED)], {}, ["changed"]],
  ["changes one more attribute", [change("delete,create", { ...FILLED, zone: "b" })], {}, ["changed"]],
  [
    "gives a known part another value",
    [change("delete,create", { ...FILLED, tags: { a: "3", b: "x" } })],
    {},
    ["changed"],
  ],
  ["overwrites another value", [change("delete,create", FILLED, { ...BEFORE, tags: { c: "1" } })], {}, ["changed"]],
  ["replaces another object", [change("delete,create", FILLED, { ...BEFORE, id: "2" })], {}, ["changed"]],
  ["has one more change", [change("delete,create", FILLED), resource("db.other", "create")], {}, ["added"]],
  ["fills in from other code", [change("delete,create", FILLED)], { role: "admin" }, ["changed"]],
  ["fills in from another state", [change("delete,create", FILLED)], { state: "other" }, ["changed"]],
  ["fills in from another variable", [change("delete,create", FILLED)], { variables: { size: "large" } }, ["changed"]],
  ["fills in from other Terragrunt files", [change("delete,create", FILLED)], { unit: "other" }, ["changed"]],
  ["gains a provisioner", [change("delete,create", FILLED)], { more: PROVISIONER }, ["changed"]],
])("a real plan that %s", async (_, changes, source, kinds) => {
  const [real, forecast] = [await print(changes, source), await forecastOf(REPLACED)];
  expect(differences(real, [forecast]).map(({ kind }) => kind)).toEqual(kinds);
  expect(isWithinForecast(real, forecast)).toBe(kinds.length === 0);
});

test("a mismatch names the source that differs", async () => {
  const real = await print([change("delete,create", FILLED)], { role: "admin", more: PROVISIONER });
  expect(differences(real, [await forecastOf(REPLACED)])).toMatchObject([
    { source: ["db.main.connection", "db.main.provisioner", "local.role"] },
  ]);
});

test("a forecast of an update does not cover a replacement", async () => {
  const [real, forecast] = [
    await print([change("delete,create", { subnet: "new" })]),
    await forecastOf(change("update", { subnet: "?" })),
  ];
  expect(differences(real, [forecast])).toMatchObject([{ kind: "action", action: "replace", reviewed: "update" }]);
});

test.each([
  ["update", "move", true],
  ["replace", "import", true],
  ["create", "update", false],
  ["delete", "replace", false],
])("a forecast to %s covers a plan to %s: %s", (forecast, real, covers) => {
  expect(doesNoMore(real, forecast)).toBe(covers);
});

test("a change of a map's key that is the same in both covers another's edit of the map", async () => {
  const retagged = (subnet, other) =>
    change("update", { subnet, tags: { a: "2", other } }, { ...BEFORE, tags: { a: "1", other } });
  expect(isWithinForecast(await print([retagged("new", "y")]), await forecastOf(retagged("?", "x")))).toBe(true);
});

test("a real plan covers only itself, and is never taken for an equal forecast", async () => {
  const real = await print([REPLACED]);
  expect(differences(await print([change("delete,create", FILLED)]), [real])).toHaveLength(1);
  expect(differences(await print([]), [real])).toHaveLength(1);
  expect(isWithinForecast(real, real)).toBe(false);
  const created = resource("db.main", "create", { after: { subnet: "a", zone: "a" } });
  expect((await forecastOf(created)).digest).not.toBe((await print([created])).digest);
});

test("a fingerprint with extents holds no value", async () => {
  const tags = { "secret-key": "secret-value" };
  expect(JSON.stringify(await print([change("update", { tags })]))).not.toContain("secret");
});

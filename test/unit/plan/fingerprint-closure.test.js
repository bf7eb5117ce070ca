// What the plans of test/scenarios/fingerprints do not reach: the fallbacks, volatile variables and the envelope.
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readEarlierPlan } from "../../../src/core/adapters/plan-source/earlier-plan.js";
import { readPlanSource } from "../../../src/core/adapters/plan-source/read-plan-source.js";
import { differences, fingerprint } from "../../../src/core/domain/plan/fingerprint.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { contextOf, ENVELOPE, NO_SOURCE } from "./context.js";
import { KEY, planWith, resource } from "./plans.js";

const planFor = (address, variables = {}) =>
  planWith({ variables, resource_changes: [resource(address, "create", { after: {}, after_unknown: { x: true } })] });
const PLAN = planFor("a.b");
const print = (context, plan = PLAN) => fingerprint(plan, KEY, new Scrubber(), context);
const using = (expression, rest = "") => `resource "a" "b" {\n  x = ${expression}\n}\n${rest}`;
const locals = (text) => `locals {\n  ${text}\n}\n`;

async function sourcesBetween(reviewed, next) {
  const [a, b] = [print(await contextOf({ "main.tf": reviewed })), print(await contextOf({ "main.tf": next }))];
  return differences(b, [a]).flatMap(({ source }) => source);
}

test.each([
  ["a name that leads nowhere", using("local.missing")],
  ["a file that the grammar cannot read", using("1", "}{\n")],
  ["an object without a block", ""],
])("%s makes all of the module count", async (_, text) => {
  expect(await sourcesBetween(locals("far = 1") + text, locals("far = 1") + text)).toEqual([]);
  expect(await sourcesBetween(locals("far = 1") + text, locals("far = 2") + text)).toEqual(["*"]);
});

test.each([
  ["[local.a, -1]", "[local.a - 1]", ["a.b.x"]],
  ['"${local.a} b"', '"${local.a}  b"', ["a.b.x"]],
  ['"${local.a} b"', '"${local.a ~} b"', ["a.b.x"]],
  ["max(local.a...)", "max(local.a)", ["a.b.x"]],
  ["{ k = local.a, l = 2 }", "{\n k = local.a # why\n l = 2\n }", []],
])("from %j to %j differs in %j", async (reviewed, next, labels) => {
  expect(await sourcesBetween(using(reviewed, locals("a = 1")), using(next, locals("a = 1")))).toEqual(labels);
});

test("a variable's value counts, unless it is volatile", async () => {
  const files = { "main.tf": using("var.token", 'variable "token" {}\n') };
  const digests = async (volatileVariables) => {
    const context = await contextOf(files, { volatileVariables });
    return new Set(["one", "two"].map((value) => print(context, planFor("a.b", { token: { value } })).digest)).size;
  };
  expect([await digests([]), await digests(["token"])]).toEqual([2, 1]);
});

test.each(Object.keys(ENVELOPE))("another %s is named", (field) => {
  const next = print({ ...NO_SOURCE, envelope: { ...ENVELOPE, [field]: "other" } });
  expect(differences(next, [print(NO_SOURCE)])).toEqual([{ kind: "envelope", field }]);
});

test("the lock file counts by its versions, not by its checksums", async () => {
  const locked = async (version, hash) =>
    print(await contextOf({}, { lockFile: `provider "x/a" {\n version = "${version}"\n hashes = ["${hash}"]\n}\n` }));
  const reviewed = await locked("1.0.0", "linux");
  expect(differences(await locked("1.0.0", "darwin"), [reviewed])).toEqual([]);
  expect(differences(await locked("1.0.1", "linux"), [reviewed])).toEqual([{ kind: "envelope", field: "lockFile" }]);
});

describe("two encrypted plans", () => {
  let dir;
  beforeEach(() => {
    dir = mkdtempSync(join(tmpdir(), "planlock-source-"));
    for (const name of ["one", "two"]) writeFileSync(join(dir, name), JSON.stringify({ encrypted_data: name }));
  });
  afterEach(() => rmSync(dir, { recursive: true }));

  async function areEqual(read, plan = PLAN) {
    const digest = async (name) => print({ ...NO_SOURCE, source: await read(join(dir, name)) }, plan).digest;
    return (await digest("one")) === (await digest("two"));
  }

  test("are never equal where a called module cannot be found", async () => {
    writeFileSync(join(dir, "main.tf"), 'module "m" {\n  source = "./m"\n}\n');
    expect(await areEqual((file) => readPlanSource(file, dir), planFor("module.m.a.b"))).toBe(false);
  });

  test("differ where a file may have left a directory that they list", async () => {
    writeFileSync(join(dir, "main.tf"), using('fileset("roles", "*")'));
    mkdirSync(join(dir, "roles"));
    const madeAt = statSync(join(dir, "roles")).ctimeMs;
    const read = async (file) => (await readEarlierPlan(file, PLAN, madeAt, dir)).source;
    expect(await areEqual(read)).toBe(true);

    // The file system's clock ticks coarsely.
    while (statSync(join(dir, "roles")).ctimeMs === madeAt) {
      writeFileSync(join(dir, "roles/admin"), "");
      rmSync(join(dir, "roles/admin"));
    }
    expect(await areEqual(read)).toBe(false);
  });
});

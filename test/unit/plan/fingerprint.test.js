import { differences, fingerprint, onlyReviewedLeft } from "../../../src/core/domain/plan/fingerprint.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { contextOf } from "./context.js";
import { ENGINES, KEY, planOf, planWith, recorded, resource } from "./plans.js";

const context = await contextOf({
  "main.tf": `
    resource "a" "b" {}
    resource "terraform_data" "a" { input = { n = var.n, label = var.label } }
    resource "terraform_data" "stamped" { input = timestamp() }
  `,
});
const print = (plan, key = KEY) => fingerprint(plan, key, new Scrubber(), context);

describe.each(ENGINES)("%s", (engine) => {
  const of = (name, key = KEY) => print(recorded(engine, name), key);

  test("survives an apply to another resource, and to another attribute of the same", () => {
    expect(of("reviewed-after-unrelated")).toEqual(of("reviewed"));
  });

  test.each(["reviewed-other-number", "reviewed-other-start"])("%s differs in just that object", (name) => {
    const [next, reviewed] = [of(name), of("reviewed")];
    expect(differences(next, [reviewed])).toEqual([
      { kind: "changed", address: "terraform_data.a", attributes: ["input"], source: [] },
    ]);
    expect(next.digest).not.toBe(reviewed.digest);
    expect(onlyReviewedLeft(next, reviewed)).toBe(false);
  });

  test("sees a new secret, though both texts say (sensitive value)", () => {
    expect(of("sensitive-other-value").digest).not.toBe(of("sensitive").digest);
  });

  test("after a partial apply only reviewed changes are left", () => {
    expect(onlyReviewedLeft(of("reviewed-partly-applied"), of("reviewed"))).toBe(true);
    expect(onlyReviewedLeft(of("reviewed"), of("reviewed-partly-applied"))).toBe(false);
  });

  test("depends on the key, and names it", () => {
    expect(of("reviewed", { ...KEY, secret: new Uint8Array(32) }).digest).not.toBe(of("reviewed").digest);
    expect(onlyReviewedLeft(of("reviewed", { ...KEY, id: "k2" }), of("reviewed"))).toBe(false);
  });

  test.each([
    ["check-block", 0],
    ["unmarked", 1],
    ["deposed", 2],
    ["mixed", 11],
  ])("%s has %i entries", (name, count) => {
    expect(of(name).entries).toHaveLength(count);
  });
});

describe("one replacement", () => {
  const before = { id: "1", zone: "a", etag: "x", ports: [1, 2] };
  const after = { zone: "b", ports: [1, 2] };
  const base = { before, after, after_unknown: { id: true, etag: true }, replace_paths: [["zone"], ["id"]] };
  const digest = (change, rest) => print(planOf(resource("a.b", "delete,create", { ...base, ...change }, rest))).digest;

  test.each([
    ["a computed attribute moved", { before: { ...before, etag: "y" } }],
    ["the forcing paths are reordered", { replace_paths: [["id"], ["zone"]] }],
    ["the attributes are reordered", { after: { ports: [1, 2], zone: "b" } }],
  ])("is the same when %s", (_, change) => {
    expect(digest(change)).toBe(digest());
  });

  test.each([
    ["object", { before: { ...before, id: "2" } }],
    ["order of actions", { actions: ["create", "delete"] }],
    ["forcing path", { replace_paths: [["zone"]] }],
    ["order in a list", { after: { ...after, ports: [2, 1] } }],
    ["unknown in a list", { after_unknown: { ...base.after_unknown, ports: [false, true] } }],
    ["lost mark", { before_sensitive: { ports: true } }],
    ["import", { importing: { id: "1" } }],
    ["provider", {}, { provider_name: "example.com/other/a" }],
    ["previous address", {}, { previous_address: "a.c" }],
    ["deposed key", {}, { deposed: "00000001" }],
  ])("differs with another %s", (_, change, rest = {}) => {
    expect(digest(change, rest)).not.toBe(digest());
  });
});

test("a destroy covers all that is lost", () => {
  const digest = (size) => print(planOf(resource("a.b", "delete", { before: { id: "1", size } }))).digest;
  expect(digest(1)).not.toBe(digest(2));
});

test("each invocation of one action has an entry", () => {
  const invocations = ["a.one", "a.two"].map((trigger) => ({
    address: "action.run.it",
    lifecycle_action_trigger: { triggering_resource_address: trigger },
  }));
  const invoked = print(planWith({ action_invocations: invocations }));
  expect(invoked.entries).toHaveLength(2);
  expect(differences(invoked, [invoked])).toEqual([]);
});

test("secret keys are masked in the names, which stay apart", () => {
  const keyed = (key) => resource(`a.b["${key}"]`, "create", { after: { key }, after_sensitive: { key: true } });
  const both = print(planOf(keyed("SECONE"), keyed("SECTWO")));
  expect(JSON.stringify(both)).not.toContain("SEC");
  expect(differences(both, [print(planOf(keyed("SECONE")))])).toEqual([
    { kind: "added", address: 'a.b["***"]', action: "create" },
  ]);
});

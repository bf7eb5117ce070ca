import { fingerprint, onlyReviewedLeft } from "../../../src/core/domain/plan/fingerprint.js";
import { ENGINES, KEY, planOf, planWith, recorded, resource } from "./plans.js";

describe.each(ENGINES)("%s", (engine) => {
  const of = (name, key = KEY) => fingerprint(recorded(engine, name), key);

  test("survives an apply to another resource, and to another attribute of the same", () => {
    expect(of("reviewed-after-unrelated")).toEqual(of("reviewed"));
  });

  test.each(["reviewed-other-number", "reviewed-other-start"])("%s differs in just that object", (name) => {
    const [next, reviewed] = [of(name), of("reviewed")];
    const differing = Object.keys(next.entries).filter((entry) => next.entries[entry] !== reviewed.entries[entry]);
    expect(differing).toEqual(["terraform_data.a"]);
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
    expect(Object.keys(of(name).entries)).toHaveLength(count);
  });
});

describe("one replacement", () => {
  const before = { id: "1", zone: "a", etag: "x", ports: [1, 2] };
  const after = { zone: "b", ports: [1, 2] };
  const base = { before, after, after_unknown: { id: true, etag: true }, replace_paths: [["zone"], ["id"]] };
  const digest = (change, rest) =>
    fingerprint(planOf(resource("a.b", "delete,create", { ...base, ...change }, rest)), KEY).digest;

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
  const digest = (size) => fingerprint(planOf(resource("a.b", "delete", { before: { id: "1", size } })), KEY).digest;
  expect(digest(1)).not.toBe(digest(2));
});

test("each invocation of one action has an entry", () => {
  const invocations = ["a.one", "a.two"].map((trigger) => ({
    address: "action.run.it",
    lifecycle_action_trigger: { triggering_resource_address: trigger },
  }));
  expect(Object.keys(fingerprint(planWith({ action_invocations: invocations }), KEY).entries)).toHaveLength(2);
});

test("secret keys are masked in the names, which stay apart", () => {
  const keyed = (key) => resource(`a.b["${key}"]`, "create", { after: { key }, after_sensitive: { key: true } });
  const names = Object.keys(fingerprint(planOf(keyed("SECONE"), keyed("SECTWO")), KEY).entries);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^a\.b\["\*\*\*"\] #[\da-f]+$/)));
});

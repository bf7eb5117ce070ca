import { summarise } from "../../../src/core/domain/plan/summary.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { ENGINES, planOf, planWith, recorded, resource, summaryOf } from "./plans.js";

const value = (text) => ({ kind: "value", text });
const forcedBy = (change) => summaryOf(planOf(resource("a.b", "delete,create", change))).changes[0].why;

describe.each(ENGINES)("%s", (engine) => {
  const summary = (name) => summaryOf(recorded(engine, name));

  test("counts every kind of change", () => {
    const counts = {
      create: 1,
      update: 1,
      replace: 2,
      delete: 2,
      import: 1,
      move: 1,
      forget: 1,
      outputs: 1,
      invoke: 0,
    };
    expect(summary("mixed")).toMatchObject({ counts, hasChanges: true, errored: false, unsupported: [] });
  });

  test.each(["no-changes", "check-block"])("%s changes nothing", (name) => {
    expect(summary(name)).toMatchObject({ hasChanges: false, changes: [] });
  });

  test("an output alone is a change", () => {
    expect(summary("output-only")).toMatchObject({ hasChanges: true, changes: [{ address: "output.greeting" }] });
  });

  test("a failed precondition leaves an errored plan", () => {
    expect(summary("errored")).toMatchObject({ errored: true, counts: { create: 1 } });
  });

  test("a deposed object is apart from the one that shares its address", () => {
    expect(summary("deposed").changes).toEqual([
      { address: "terraform_data.a", action: "delete", deposed: expect.any(String), why: { kind: "deposed" } },
      { address: "terraform_data.a", action: "replace", createsFirst: true, why: { kind: "tainted" } },
    ]);
  });

  test("a forcing value is masked by its mark, or by value where it lost the mark", () => {
    const [marked, laundered] = summary("sensitive").changes.map(({ why }) => why?.attributes);
    expect(marked).toEqual([{ path: "triggers.k", before: { kind: "sensitive" }, after: { kind: "sensitive" } }]);
    expect(laundered).toEqual([{ path: "triggers_replace", before: value('"***"'), after: { kind: "unknown" } }]);
  });
});

test("an invocation alone is a change", () => {
  expect(summaryOf(recorded("terraform", "invoke"))).toMatchObject({ hasChanges: true, counts: { invoke: 1 } });
});

test("imports and moves count beside the object's action", () => {
  const plan = planOf(
    resource("a.imported", "update", { importing: { id: "i" } }),
    resource("a.moved", "delete,create", {}, { previous_address: "a.old" }),
  );
  expect(summaryOf(plan).counts).toMatchObject({ update: 1, import: 1, replace: 1, move: 1, create: 0, delete: 0 });
});

test.each([
  [{ resource_changes: [resource("a.b", "update,forget")] }, "a.b has the unknown action [update, forget]"],
  [{ resource_changes: [resource("a.b", "open")] }, "a.b has the unknown action [open]"],
  [{ output_changes: { o: { actions: ["defer"] } } }, "output.o has the unknown action [defer]"],
  [{ deferred_changes: [{ resource_change: resource("a.b", "create") }] }, "a.b is deferred"],
  [{ deferred_action_invocations: [{}] }, "an action is deferred"],
])("fails closed on what it does not know: %#", (parts, problem) => {
  expect(summaryOf(planWith(parts))).toMatchObject({ hasChanges: true, unsupported: [problem] });
});

test.each(["before_sensitive", "after_sensitive"])("%s alone hides both values, and a map's keys", (mask) => {
  const change = { before: { env: { pin: "1" } }, after: { env: { pin: "2" } }, replace_paths: [["env"]] };
  expect(forcedBy({ ...change, [mask]: { env: true } }).attributes).toEqual([
    { path: "env", before: { kind: "sensitive" }, after: { kind: "sensitive" } },
  ]);
});

test("a long value is masked before it is shortened", () => {
  const secret = `SECRET${"x".repeat(80)}`;
  const change = { before: { v: `${"a".repeat(45)}${secret}` }, after: { v: "b".repeat(99) }, replace_paths: [["v"]] };
  const { why } = summarise(planOf(resource("a.b", "delete,create", change)), new Scrubber([secret])).changes[0];
  expect(why.attributes).toEqual([
    { path: "v", before: value(`"${"a".repeat(45)}***"`), after: value(`"${"b".repeat(58)}…`) },
  ]);
});

test("forcing attributes beyond the first few are counted", () => {
  const tags = (text) => ({ tags: Object.fromEntries([..."abcdefg"].map((key) => [`${key}/x`, text])) });
  const why = forcedBy({ before: tags("1"), after: tags("2"), replace_paths: [["tags"]] });
  expect([why.attributes.length, why.more, why.attributes[0].path]).toEqual([5, 2, 'tags["a/x"]']);
});

test("a secret is masked in an address's key, and does not hide the resource's name", () => {
  const summary = summarise(planOf(resource('db.main["main"]', "delete")), new Scrubber(["main"]));
  expect(summary.changes[0].address).toBe('db.main["***"]');
});

import { inApplyOrder, listAffected } from "../../../../src/core/domain/ledger/affected-stacks.js";

const stack = (name, more) => ({
  name,
  lockKey: name,
  inputs: name,
  tags: [],
  dependsOn: [],
  promotedFrom: [],
  ...more,
});
const at = (commit, stacks) => ({
  commit,
  layout: { stacks, pruned: new Set(stacks.flatMap(({ name, pruned }) => (pruned ? name : []))) },
});

/** `changed` and `dirty` are names. A changed stack that `after` lacks is deleted. */
function listed(before, after, changed, dirty = []) {
  const affected = changed.map((name) => ({
    stack: [...after, ...before].find((each) => each.name === name),
    deleted: !after.some((each) => each.name === name),
  }));
  const held = dirty.map((name) => ({ name, key: name }));
  return listAffected(at("base", before), at("head", after), affected, held).affected;
}

const [DB, APP] = [stack("db"), stack("app", { dependsOn: ["db"] })];
const [DEV, PROD] = [stack("dev"), stack("prod", { promotedFrom: ["dev"] })];

// prettier-ignore
test.each([
  ["a stack comes after the affected stacks that it reads", [DB, APP], [DB, APP], ["app", "db"], ["db", "app after db"]],
  ["it does not wait for one that is not affected", [DB, APP], [DB, APP], ["app"], ["app"]],
  ["a deleted stack comes after its user", [DB, APP], [APP], ["db", "app"], ["app", "db after app"]],
  ["it does so where its user is deleted too", [DB, APP], [], ["db", "app"], ["app", "db after app"]],
  ["an environment brings the earlier ones with it", [DEV, PROD], [DEV, PROD], ["prod"], ["dev", "prod after dev"]],
  ["a deleted environment brings none", [DEV, PROD], [DEV], ["prod"], ["prod"]],
])("%s", (_, before, after, changed, expected) => {
  const told = ({ name, dependsOn, after = [] }) => [name, ...dependsOn, ...after].join(" after ");
  expect(listed(before, after, changed).map(told)).toEqual(expected);
});

const reading = (upstream, name, more) => stack(name, { dependsOn: [upstream], ...more });

// prettier-ignore
test.each([
  ["its dependents, at any depth", [reading("dev", "tools"), reading("tools", "dns")], ["dns", "tools"]],
  ["their earlier environments, with their dependents", [stack("a"), reading("dev", "b", { promotedFrom: ["a"] }), reading("a", "c")], ["a", "b", "c"]],
  ["no pruned dependent, but the dependents of that", [reading("dev", "tools", { pruned: true }), reading("tools", "dns")], ["dns"]],
  ["none of the stacks that read only another", [DB, APP], []],
])("an earlier environment brings %s", (_, others, brought) => {
  const stacks = [DEV, PROD, ...others];
  const names = listed(stacks, stacks, ["prod"]).map(({ name }) => name);
  expect(names.sort()).toEqual([...brought, "dev", "prod"].sort());
});

test("two environments may not have one state, unless one is deleted", () => {
  const stacks = [DEV, { ...PROD, lockKey: "dev" }];
  expect(() => listed(stacks, stacks, ["prod"])).toThrow("resolve to one state");
  expect(listed(stacks, [DEV], ["prod"])).toHaveLength(1);
});

test("an environment waits for no earlier one that its change lacks", () => {
  const placed = new Map([["prod", { stack: PROD, deleted: false }]]);
  expect(inApplyOrder(placed, [], [DEV, PROD], () => [])[0].after).toBeUndefined();
});

test.each([
  ["is affected anyway", [DB], [DB], ["db"], ["db present"]],
  ["the diff leaves alone", [DB, APP], [DB, APP], [], ["db present", "app present"]],
  ["no tree has", [], [], [], ["db stranded"]],
])("a dirty stack that %s is listed once", (_, before, after, changed, expected) => {
  expect(listed(before, after, changed, ["db"]).map(({ name, presence }) => `${name} ${presence}`)).toEqual(expected);
});

test.each([
  ["deleted, beside a stack whose state only `init` can tell", [stack("new", { unopened: true })], true],
  ["deleted, beside a stack whose state is known", [stack("new")], undefined],
  ["living", [DB, stack("new", { unopened: true })], undefined],
])("whether a stack may only have moved that is %s", (_, after, unsure) => {
  expect(listed([DB], after, ["db"])[0].unsure).toBe(unsure);
});

test("a dirty state that an earlier environment had for a while does not stand in for that environment", () => {
  const builtFrom = at("applied", [{ ...DEV, lockKey: "other" }, PROD]);
  const [base, head] = [at("base", [DEV, PROD]), at("head", [DEV, PROD])];
  const dirty = [{ name: "dev", key: "other", builtFrom }];
  const { affected } = listAffected(base, head, [{ stack: PROD, deleted: false }], dirty);
  expect(affected.find(({ name }) => name === "dev")).toMatchObject({ key: "dev", presence: "present" });
  expect(affected.find(({ key }) => key === "other")).toMatchObject({ presence: "deleted" });
});

test("an earlier environment that the change affects brings no dependent that discovery left out", () => {
  const stacks = [DEV, PROD, reading("dev", "tools")];
  expect(listed(stacks, stacks, ["dev", "prod"]).map(({ name }) => name)).toEqual(["dev", "prod"]);
});

test("two dirty states that a deleted stack has had are both listed", () => {
  const dirty = ["one", "two"].map((key) => ({ name: "db", key, builtFrom: at(key, [{ ...DB, lockKey: key }]) }));
  const { affected } = listAffected(at("base", []), at("head", []), [], dirty);
  expect(affected.map(({ key, presence }) => `${key} ${presence}`).toSorted()).toEqual(["one deleted", "two deleted"]);
});

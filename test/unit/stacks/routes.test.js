import { affectedStacks, doubtedStacks } from "../../../src/core/domain/stacks/affected.js";
import { CONFIG, EMPTY_BACKEND, layout, s3, stacksOf, withLedger } from "./in-memory.js";

const initWith = (...args) =>
  `workflows: [{ tag_query: "", plan: [{ type: init, extra_args: [${args}] }, { type: plan }] }]`;
const GUESSED = {
  [CONFIG]: initWith("-backend-config=prod.hcl"),
  "app/backend.tf": 'variable "key" {}\nterraform {\n  backend "s3" {\n    key = var.key\n  }\n}\n',
  "app/prod.hcl": 'bucket = "one"\n',
  "app/terraform.tfvars": 'key = "a"\nsize = 1\n',
};
const routeOf = (edits, options) => stacksOf({ ...GUESSED, ...edits }, options).app.route;

test.each([
  ["its resources", { "app/main.tf": 'resource "terraform_data" "a" {}\n' }],
  ["a variable that the backend does not use", { "app/terraform.tfvars": 'key = "a"\nsize = 2\n' }],
  ["its `state_id`", { [CONFIG]: `${GUESSED[CONFIG]}\ndirs: { app: { state_id: x } }` }],
  ["who signs in", {}, { backendConfig: ["profile=apply"] }],
])("a stack keeps its route through a change to %s", (_, ...change) => {
  expect(routeOf(...change)).toBe(routeOf({}));
});

test.each([
  ["its steps", { [CONFIG]: initWith("-backend-config=prod.hcl", "-backend-config=key=b") }],
  ["a file that a step names", { "app/prod.hcl": 'bucket = "two"\n' }],
  ["a variable that the backend uses", { "app/terraform.tfvars": 'key = "b"\nsize = 1\n' }],
  ["the `var-files` input", {}, { varFiles: ["prod.tfvars"] }],
  ["its backend block", { "app/backend.tf": EMPTY_BACKEND }],
  ["the `backend-config` input", {}, { backendConfig: ["bucket=two"] }],
])("it gets another with a change to %s", (_, ...change) => {
  expect(routeOf(...change)).not.toBe(routeOf({}));
});

/** `opened` gives the state's key for a stack of the base, and of the tree, by its name. */
function compare(files, edits, opened = [{}, {}]) {
  const layouts = [layout(files), layout({ ...files, ...edits }, { onDefault: files })];
  const states = {};
  layouts.forEach(({ stacks }, at) => {
    for (const { name, route } of stacks.filter(({ name }) => name in opened[at]))
      (states[opened[at][name]] ??= { applies: 0, routes: [] }).routes.push(route);
  });
  const [base, tree] = layouts.map((each) => withLedger(each, { states }));
  const { stacks } = affectedStacks(base, tree, Object.keys(edits));
  return [...stacks, ...doubtedStacks(base, tree, stacks)].map(({ stack, reason }) => `${stack.name}: ${reason}`);
}

test("a stack with a new route may have left its state, until both routes are opened", () => {
  const gains = (opened) => compare({ "app/main.tf": s3("k") }, { [CONFIG]: initWith("-backend-config=$X") }, opened);
  const changed = "app: its configuration changed";
  expect(gains()).toEqual([changed, "app@earlier: may have moved"]);
  expect(gains([{ app: "one" }, { app: "one" }])).toEqual([changed]);
  expect(gains([{ app: "one" }, { app: "two" }])).toEqual([changed, "app@earlier: deleted"]);
});

test("a stack whose code names another state has left the old one", () => {
  expect(compare({ "app/main.tf": s3("k") }, { "app/main.tf": s3("other") })).toEqual([
    "app: app/main.tf changed",
    "app@earlier: deleted",
  ]);
});

test("a move is a rename once both stacks are known to open one state, whatever a `state_id` says", () => {
  const move = (more, opened) =>
    compare({ "a/main.tf": EMPTY_BACKEND }, { "a/main.tf": null, "b/main.tf": EMPTY_BACKEND, ...more }, opened);
  const stateId = { [CONFIG]: "dirs: { b: { state_id: a } }" };
  expect(move({}, [{ a: "a" }, { b: "a" }])).toEqual(["b: renamed from a"]);
  expect(move(stateId)).toEqual(["b: renamed from a", "a: may have moved"]);
  expect(move(stateId, [{ a: "a" }, { b: "two" }])).toEqual(["b: new", "a: deleted"]);
});

test("a new stack with the old name of a moved one does not take its key", () => {
  const found = layout({ "a/main.tf": EMPTY_BACKEND, "b/main.tf": EMPTY_BACKEND });
  const [a, b] = found.stacks;
  const states = { a: { applies: 2, routes: [b.route] } };
  expect(withLedger(found, { states }).stacks.map(({ lockKey }) => lockKey)).toEqual([a.route, "a"]);
});

test("in a rebuilt ledger, a stack takes the key of the lock with its name, unless its code names another state", () => {
  const keyUnder = (code, key) => {
    const locks = { [key]: { holder: "#1", stack: "new", dirty: { touched: [] } } };
    return withLedger(layout({ "new/main.tf": code }), { locks }).stacks[0].lockKey;
  };
  const other = "s3:0123456789abcdef";
  expect([keyUnder(EMPTY_BACKEND, "old"), keyUnder(EMPTY_BACKEND, other), keyUnder(s3("k"), "old")]).toEqual([
    "old",
    other,
    "old",
  ]);
  expect(keyUnder(s3("k"), other)).toBe(stacksOf({ "new/main.tf": s3("k") }).new.lockKey);
});

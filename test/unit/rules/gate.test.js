import { gateName, gateStateOf, verdictOf } from "../../../src/core/domain/rules/gate.js";

const viewOf = (kinds, more) => ({
  kind: "pull-request",
  state: "open",
  stacks: kinds.map((kind, index) => ({ record: { name: `stack${index}` }, status: { kind } })),
  ...more,
});
const gateOf = (kinds, more) => gateStateOf(verdictOf(viewOf(kinds, more)));

const wait = { position: 1, holders: [], ahead: [] };

test("the gate passes when no stack needs anything more", () => {
  expect(gateOf([])).toBe("success");
  expect(gateOf(["unchanged", "applied", "abandoned"])).toBe("success");
});

test.each(["unplanned", "planning", "stale", "speculative", "upstream", "ready", "applying", "deleted", "unheard-of"])(
  "one stack that is %s keeps the gate pending",
  (kind) => expect(gateOf(["applied", kind, "unchanged"])).toBe("pending"),
);

test.each(["errored", "failed", "interrupted", "unsaved", "stranded"])(
  "one stack that is %s fails the gate, even in the queue",
  (kind) => expect(gateOf(["ready", kind], { wait })).toBe("failure"),
);

test("an empty list of stacks is no evidence where they could not be worked out, or the pull request is closed", () => {
  expect(gateOf([], { problem: { kind: "conflict", baseRef: "main", paths: ["main.tf"] } })).toBe("failure");
  expect(gateOf([], { clash: true })).toBe("failure");
  expect(gateOf([], { state: "closed" })).toBe("pending");
});

test("the verdict names what must happen first, with every stack that it concerns", () => {
  expect(verdictOf(viewOf(["ready", "stale", "upstream", "stale"]))).toEqual({
    kind: "stacks",
    status: { kind: "stale" },
    stacks: ["stack1", "stack3"],
  });
  expect(verdictOf(viewOf(["speculative"], { wait }))).toEqual({ kind: "waiting", wait });
  expect(gateOf(["speculative"], { cycle: ["#1", "#2"] })).toBe("failure");
});

test("each destination has a gate of its own", () => {
  expect(gateName("trunk", "trunk")).toBe("planlock/gate");
  expect(gateName("release/1", "trunk")).toBe("planlock/gate/release/1");
});

// What the ledger's steps leave for the history, the dashboard and the issues about writes from outside.
import { expect, test } from "@jest/globals";
import { auditMessage, parseAuditBody } from "../../../../src/core/domain/ledger/audit.js";
import { pullsApplied } from "../../../../src/core/domain/ledger/branches.js";
import { obstacleOf } from "../../../../src/core/domain/ledger/change.js";
import { close } from "../../../../src/core/domain/ledger/closing.js";
import { decide } from "../../../../src/core/domain/ledger/decide.js";
import { finish } from "../../../../src/core/domain/ledger/finishing.js";
import {
  blockedStatesIn,
  keepOutsideIssues,
  markerOf,
  topicIn,
} from "../../../../src/core/domain/ledger/outside-issues.js";
import { labelOfOwnScope } from "../../../../src/core/domain/ledger/scope-name.js";
import { obstaclesToParking } from "../../../../src/core/domain/rules/parking.js";
import { known, seen } from "./contents.js";
import {
  change,
  CLAIM,
  DIRTY,
  event,
  holding,
  ledgerOf,
  lock,
  NOW,
  plan,
  planned,
  pull,
  stack,
  STAMP,
  tasksIn,
} from "./parts.js";

const MERGE = {
  kind: "closed",
  merged: true,
  merge: { commit: "merge" },
  version: 2,
  closedAt: NOW,
  baseRef: "main",
  affected: [stack()],
};

test.each([
  ["open", { commit: "merge", inputs: { app: "new" } }],
  ["merged", undefined],
])("a merge of a pull request that was %s logs %j", (state, expected) => {
  const before = holding({ pull: { state } });
  const [, body] = auditMessage(event(MERGE), before, before).split("\n\n");
  expect(parseAuditBody(body).merge).toEqual(expected);
});

test.each([
  ["an empty plan", planned({ outcome: "empty" }), { app: { applies: 0, contents: { stack: "old" } } }, "app"],
  ["a plan that was never applied", {}, { app: { applies: 0, contents: { stack: "old" } } }, "old"],
  ["an empty plan of no known state", planned({ outcome: "empty" }), {}, undefined],
])("after the merge of %s, the state's name", (_, record, states, expected) => {
  const ledger = holding({ record, states });
  close(ledger, event({ ...MERGE, affected: JSON.parse(JSON.stringify([stack({ plan: undefined })])) }));
  expect(ledger.states.app?.contents.stack).toBe(expected);
});

test("a train's apply of a state is for the members that change it", () => {
  const members = ["#1", "#2"].map((holder) => ({ holder, head: "head" }));
  const changes = {
    "train:main": change("train", { members }),
    "#1": pull(),
    "#2": pull({ stacks: [stack({}, "db")] }),
  };
  expect(pullsApplied(ledgerOf({ changes }), "train:main", "app")).toEqual([1]);
});

test.each([
  [undefined, "applied"],
  [{ kind: "sandbox" }, undefined],
])("the last apply under the exception %j", (exception, expected) => {
  const ledger = holding({ lock: { claim: { ...CLAIM, exception }, dirty: DIRTY } });
  finish(ledger, event({ claim: "claim", results: [{ stack: "app", outcome: "applied" }] }));
  expect(ledger.states.app.runs?.outcome).toBe(expected);
});

test.each([
  [{ inventories: seen({ a: 1 }), sequence: 0, at: NOW }, "app"],
  [undefined, undefined],
])("a plan brings its reading, if it has one", (sighting, expected) => {
  const before = holding({ record: { planning: { ticket: "t", job: STAMP.job } } });
  const { ledger } = decide(
    before,
    event({ kind: "planned", ticket: "t", locking: "keep", plans: [{ stack: "app", plan: plan(), sighting }] }),
  );
  expect(ledger.states.app?.contents?.stack).toBe(expected);
});

test("accepting a state wakes no change of another", () => {
  const states = { db: { applies: 0, contents: known({}, { blocked: "emptied" }) } };
  expect(
    tasksIn(decide(holding({ states }), event({ kind: "states-accepted", keys: ["db"], reason: "known" })).ledger),
  ).toEqual([]);
});

const reported = (more, kind = "outside", sequence = 0) => ({
  applies: 0,
  contents: known({}, { topic: "outside-1", writes: [{ kind, changes: [], sequence }], ...more }),
});
const DUE = [
  { kind: "wake", topic: "outside-1" },
  ...["outside-1", "outside-2"].map((topic) => ({ kind: "show-outside", topic, count: 9 })),
];

test.each([
  ["nothing happens", { app: reported() }, "swept", undefined],
  ["it is written again", { app: reported({}, "outside", 1) }, "planned", 1],
  ["it is put back", { app: reported({}, "restored", 1) }, "planned", undefined],
  ["it is accepted", { app: reported({ topic: undefined }) }, "states-accepted", 0],
  ["it is applied", { app: reported({ topic: undefined }) }, "claimed", undefined],
])("a state's issue when %s", (_, states, kind, count) => {
  const ledger = ledgerOf({ states: { ...states, unread: { applies: 0 } }, outbox: DUE.map((task) => ({ task })) });
  keepOutsideIssues(ledgerOf({ states: { app: reported() } }), ledger, event({ kind }));
  expect(ledger.outbox.map(({ task }) => task)).toMatchObject(
    count === undefined ? DUE : [DUE[0], DUE[2], { topic: "outside-1", count }],
  );
});

test("an issue's marker keeps its blocked states", () => {
  const [blocked, other] = [
    { key: "app", stack: "app", blocked: "emptied" },
    { key: "db", stack: "db" },
  ];
  const marker = markerOf({ topic: "outside-1", states: [blocked, other] });
  expect([topicIn(`${marker}~0123abcd`), blockedStatesIn(marker)]).toEqual([
    "outside-1",
    [{ ...blocked, topic: "outside-1" }],
  ]);
  expect(markerOf({ topic: "outside-1", states: [other] })).toBe("outside-1");
});

const scope = (tag, more) => ({ tag, workflows: [{ file: "prod.yml" }], varFiles: [], ...more });

test.each([
  [[scope("own")], undefined],
  [[scope("own"), scope("other")], "prod.yml for own"],
  [[scope("own", { unlisted: true }), scope("other")], "the jobs that an expression gives the matrix of prod.yml"],
  [[scope("own", { unlisted: true, workflows: [] }), scope("other")], "a workflow for own"],
])("a scope is named only among several", (scopes, expected) => {
  expect(labelOfOwnScope({ scopes, seat: { tag: "own" } })).toBe(expected);
});

test.each([
  [DIRTY, ["db"], ["half-parked"]],
  [undefined, ["db"], ["unparkable"]],
  [DIRTY, [], []],
])("what keeps a run from parking a stack", (dirty, readers, expected) => {
  const ledger = ledgerOf({ locks: { app: lock("run:main:1", { dirty }) } });
  const around = { ledger, holder: "run:main:1", stacks: [], readersElsewhere: new Map([["app", readers]]) };
  const outstanding = obstaclesToParking(around, [{ name: "app", lockKey: "app" }]);
  expect(outstanding.map(({ kind }) => kind)).toEqual(expected);
});

test.each([
  ["half-parked", true],
  ["train-overtaken", true],
  ["unparkable", false],
])("whether %s replaces a change's advice", (kind, expected) => {
  expect(obstacleOf({ outstanding: [{ kind }] }) !== undefined).toBe(expected);
});

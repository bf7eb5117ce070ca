import { holdersToWake, leasesIn } from "../../../src/core/domain/rules/sweep.js";
import { jobOf, ledgerWith, pullWith } from "./facts.js";

const NOW = 100;
const [LIVE, DEAD] = [jobOf(1), jobOf(2)];

/** GitHub lists #1 as open, unless `listed` is null. */
function woken({ mode = "before-merge", leftOver = false, tip = "at", listed = {}, ...parts }) {
  const open = new Map(listed ? [["#1", pullWith(listed)]] : []);
  const tips = new Map(mode === "after-merge" || leftOver ? [["main", tip ?? undefined]] : []);
  return holdersToWake({ ledger: ledgerWith(parts), mode, now: NOW, open, tips, ended: [DEAD] });
}

const stack = (more) => ({ stacks: [{ autoplan: true, presence: "present", ...more }] });
const SPECULATIVE = stack({ plan: { speculative: "waiting" } });
const DRAFTED = stack({ plan: { speculative: "draft" } });
const LOCKED = { lockRecords: { "#1": 1 } };

test.each([
  ["has its plans", stack({ plan: {} }), LOCKED, false],
  ["is a draft", { ...DRAFTED, draft: true }, { listed: { draft: true } }, false],
  ["has only a draft's plan", DRAFTED, {}, true],
  ["has only a draft's plan, and waits", DRAFTED, { queue: [{ holder: "#1" }] }, false],
  ["has only a draft's plan, which was asked for", stack({ ...DRAFTED.stacks[0], autoplan: false }), {}, false],
  ["missed a push", {}, { listed: { head: "pushed" } }, true],
  ["missed a new base branch", {}, { listed: { baseRef: "release" } }, true],
  ["missed becoming a draft", {}, { listed: { draft: true } }, true],
  ["missed being reopened", { state: "closed" }, {}, true],
  ["is closed on GitHub", stack(), { listed: null }, false],
  ["lacks a plan", stack(), {}, true],
  ["lacks a plan that needs a command", stack({ autoplan: false }), {}, false],
  ["lacks a deleted stack's plan", stack({ presence: "deleted" }), {}, false],
  ["lacks a plan, and has a problem", { ...stack(), problem: {} }, {}, false],
  ["is planned by a live job", stack({ planning: { job: LIVE } }), {}, false],
  ["was planned by a dead job", stack({ planning: { job: DEAD } }), {}, true],
  ["got its locks after a speculative plan", SPECULATIVE, LOCKED, true],
  ["has a speculative plan and no locks", SPECULATIVE, {}, false],
  ["has a speculative plan and still waits", SPECULATIVE, { ...LOCKED, queue: [{ holder: "#1" }] }, false],
  ["has a speculative plan and a wait cycle", { ...SPECULATIVE, cycle: ["#2"] }, LOCKED, false],
])("whether a pull request is woken that %s", (_, pull, facts, expected) => {
  expect(woken({ changes: { "#1": pullWith(pull) }, ...facts })).toEqual(expected ? ["#1"] : []);
});

const leased = (job) => ({ branches: { main: { at: "at", lease: { job, since: 5 } } } });
const merged = (stage) => ({ changes: { "#2": pullWith({ state: "merged", merge: { stage } }) } });
const inLine = (state) => ({ changes: { "#2": pullWith({ trainEntry: { state } }) } });
const change = (kind, more) => ({ changes: { [`${kind}:main`]: { kind, state: "open", ...more } } });

test.each([
  ["before-merge", "a dead lease", leased(DEAD), []],
  ["before-merge", "a merge left over", { leftOver: true, ...merged("waiting") }, ["branch:main"]],
  ["before-merge", "a push left over", { leftOver: true, tip: "new" }, ["branch:main"]],
  ["before-merge", "a train left over", change("train"), ["train:main"]],
  ["before-merge", "a dead lease and a train left over", { ...change("train"), ...leased(DEAD) }, ["train:main"]],
  ["after-merge", "a train left over", change("train"), ["train:main"]],
  ["train", "a merge left over", { leftOver: true, ...merged("waiting") }, ["branch:main"]],
  ["after-merge", "nothing new", merged("done"), []],
  ["after-merge", "a new tip", { tip: "new" }, ["branch:main"]],
  ["after-merge", "no tip", { tip: null }, []],
  ["after-merge", "a new tip and a live lease", { tip: "new", ...leased(LIVE) }, []],
  ["after-merge", "a dead lease", leased(DEAD), ["branch:main"]],
  ["after-merge", "a waiting merge", merged("waiting"), ["branch:main"]],
  ["after-merge", "an unfinished change", change("branch"), ["branch:main"]],
  ["after-merge", "a finished change", change("branch", { state: "closed" }), []],
  ["after-merge", "a change that has its issue", change("branch", { outstanding: [] }), []],
  ["train", "a new tip", { tip: "new" }, []],
  ["train", "a dead lease", leased(DEAD), ["train:main"]],
  ["train", "an open train", change("train"), ["train:main"]],
  ["train", "a line", inLine("waiting"), ["train:main"]],
  ["train", "a member held back", inLine("held"), ["#2"]],
  ["train", "a member held back and a live lease", { ...inLine("held"), ...leased(LIVE) }, []],
])("in %s mode, a branch with %s", (mode, _, facts, expected) => {
  expect(woken({ mode, branches: { main: { at: "at" } }, ...facts })).toEqual(expected);
});

test.each([
  ["is up to date", {}, {}, false],
  ["has expired", { spec: { stacks: ["app"], expires: NOW } }, {}, true],
  ["is to be destroyed", { spec: { stacks: [], expires: NOW + 1 } }, {}, true],
  ["was rebuilt", { spec: undefined }, {}, true],
  ["has something outstanding", { outstanding: [{ kind: "moved" }] }, {}, true],
  ["has only an issue to close", { outstanding: [] }, {}, false],
  [
    "was interrupted while it was destroyed",
    { outstanding: [], stacks: [{ presence: "deleted", plan: { used: "interrupted" } }] },
    null,
    false,
  ],
  ["missed a push", {}, { head: "pushed" }, true],
  ["outlived its pull request", {}, null, true],
  ["is gone with its pull request", { state: "closed" }, null, false],
])("whether a sandbox is woken that %s", (_, more, listed, expected) => {
  const sandbox = {
    kind: "sandbox",
    state: "open",
    head: "head",
    stacks: [],
    spec: { stacks: ["app"], expires: NOW + 1 },
    ...more,
  };
  expect(woken({ changes: { "sandbox:#1": sandbox }, listed })).toEqual(expected ? ["sandbox:#1"] : []);
});

test("the jobs to ask about are those that plan a pull request or have a branch's lease", () => {
  const changes = { "#1": pullWith({ activeAt: 3, ...stack({ planning: { job: LIVE } }) }), "#2": pullWith(stack()) };
  expect(leasesIn(ledgerWith({ changes, ...leased(DEAD) }))).toEqual([
    { job: LIVE, since: 3 },
    { job: DEAD, since: 5 },
  ]);
});

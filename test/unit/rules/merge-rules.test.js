import { obstaclesIn, obstaclesOf } from "../../../src/core/domain/rules/merge-rules.js";

const rulesWith = (rules) => ({ methods: ["merge", "squash", "rebase"], deployments: [], ...rules });

test.each([
  [{}, "merge", 8, []],
  [{ methods: ["squash"] }, "merge", 1, [{ kind: "method", allowed: ["squash"] }]],
  [{ linearHistory: true }, "merge", 1, [{ kind: "method", allowed: ["squash", "rebase"] }]],
  [{ signatures: true }, "rebase", 1, [{ kind: "method", allowed: ["merge", "squash"] }]],
  [{ linearHistory: true, signatures: true }, "squash", 1, []],
  [{ mergeQueue: true, restricted: true }, "merge", 1, [{ kind: "merge-queue" }, { kind: "restricted" }]],
  [{ upToDate: true }, "merge", 2, [{ kind: "one-at-a-time" }]],
  [{ upToDate: true }, "merge", 1, []],
])("under %j, what keeps a %s of %i together from merging", (rules, method, together, expected) => {
  expect(obstaclesIn(rulesWith(rules), method, together)).toMatchObject(expected);
});

const UNTIDY = { hasUnresolvedThreads: true, hasUnsignedCommits: true, isBehind: true };
const STRICT = { resolvedThreads: true, signatures: true, upToDate: true };

test.each([
  [{}, UNTIDY, []],
  [STRICT, {}, []],
  [STRICT, UNTIDY, ["unresolved", "unsigned", "behind"]],
  [{}, { stacked: true, editsWorkflows: true, undeployed: ["qa"] }, ["stacked", "workflows", "undeployed"]],
])("under %j, a pull request with %j meets %j", (rules, facts, expected) => {
  expect(obstaclesOf(rulesWith(rules), facts).map(({ kind }) => kind)).toEqual(expected);
});

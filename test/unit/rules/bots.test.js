import { countApprovals, mayAutomerge } from "../../../src/core/domain/rules/approvals.js";
import { unmet } from "../../../src/core/domain/rules/requirements.js";

const BOT = "Helper[bot]";
const pull = { author: "mira", draft: false, diff: { by: "mira", since: 1 } };
const approvedBy = (login, more) => ({ decision: null, latest: [{ login, approved: true, at: 2 }], ...more });

test.each([
  [[], false],
  [["*"], false],
  [["role:write"], false],
  [["user:other[bot]"], false],
  [["user:helper[bot]"], true],
])("whether a bot's approval counts for %j is %s", (from, counts) => {
  const requirements = { quorums: [{ count: 1, from }], checks: [], completedReviews: false, impossible: [] };
  const people = { roles: new Map([["helper[bot]", "write"]]), teams: new Map() };
  const refusals = unmet("app", requirements, { approvers: [BOT], discounted: [], people, checks: [], awaited: [] });
  expect(refusals).toMatchObject(counts ? [] : [{ have: 0, discounted: [{ login: BOT, why: "bot" }] }]);
});

test("a bot's approval alone merges nothing", () => {
  expect([BOT, "tomas"].map((login) => mayAutomerge(pull, approvedBy(login)))).toEqual([false, true]);
});

test("whoever asked Copilot for a pull request does not approve it", () => {
  expect(countApprovals(approvedBy("tomas", { prompters: ["Tomas"] }), pull, 0)).toEqual({
    approvers: [],
    discounted: [{ login: "tomas", why: "prompter" }],
  });
});

test("a refusal blames only the bots whose approvals did not count", () => {
  const quorums = [{ count: 2, from: ["user:helper[bot]"] }];
  const requirements = { quorums, checks: [], completedReviews: false, impossible: [] };
  const people = { roles: new Map(), teams: new Map() };
  const evidence = { approvers: [BOT, "tomas"], discounted: [], people, checks: [], awaited: [] };
  expect(unmet("app", requirements, evidence)).toMatchObject([{ have: 1, discounted: [] }]);
});

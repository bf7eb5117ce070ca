import { countApprovals, objections } from "../../../src/core/domain/rules/approvals.js";

const review = (login, at, approved = true) => ({ login, at, approved });
const count = (latest, diffSince, shownSince) =>
  countApprovals({ decision: null, latest }, { author: "mira", diff: { by: "ines", since: diffSince } }, shownSince);

test("neither the author nor whoever last changed the diff can approve, in any letter case", () => {
  expect(
    count([review("Mira", 30), review("INES", 30), review("tomas", 30), review("maya", 30, false)], 10, 20),
  ).toEqual({
    approvers: ["tomas"],
    discounted: [
      { login: "Mira", why: "author" },
      { login: "INES", why: "pusher" },
    ],
  });
});

test.each([
  ["before the diff was shown", 40, 20],
  ["before the plan was shown", 20, 40],
  ["at the moment that the plan was shown", 20, 30],
  ["of a diff that was never shown", undefined, 20],
  ["of a plan that was never shown", 20, undefined],
])("an approval %s does not count", (_, diffSince, shownSince) => {
  expect(count([review("tomas", 30)], diffSince, shownSince)).toEqual({
    approvers: [],
    discounted: [{ login: "tomas", why: "early" }],
  });
});

test.each([
  ["APPROVED", [review("tomas", 1)], []],
  [null, [], []],
  ["APPROVED", [review("tomas", 2), review("maya", 1, false)], [{ kind: "changes-requested", by: ["maya"] }]],
  ["CHANGES_REQUESTED", [], [{ kind: "changes-requested", by: [] }]],
  ["REVIEW_REQUIRED", [review("tomas", 1)], [{ kind: "review-required" }]],
])("GitHub's verdict %s with the reviews %j objects with %j", (decision, latest, expected) => {
  expect(objections({ decision, latest })).toEqual(expected);
});

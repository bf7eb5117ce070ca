import { markOf } from "../../../src/core/domain/ledger/view.js";
import { matchReviewed } from "../../../src/core/domain/rules/reviewed.js";

/** A plan that creates these objects. */
function plan(...addresses) {
  const entries = addresses.map((address) => ({ address, object: address, action: "create", digest: address }));
  return { fingerprint: { key: "key", envelope: {}, closures: {}, entries } };
}
const match = (next, plans, touched = []) =>
  matchReviewed(next.fingerprint, plans, { touched: touched.map(markOf), newestAlone: true });

test("two merges account for a plan together, so both need their approvals", () => {
  const plans = [plan("a"), plan("b")];
  expect(match(plan("a", "b"), plans)).toEqual({ kind: "same", plans });
});

test("the newest accounts for it alone if it showed the others' changes too", () => {
  const newest = plan("a", "b");
  expect(match(plan("a", "b"), [plan("a"), newest])).toEqual({ kind: "same", plans: [newest] });
});

test("a change that nobody reviewed differs, even where a failed apply touched it", () => {
  expect(match(plan("a", "b"), [plan("a")], ["b"]).differences).toMatchObject([{ kind: "added", address: "b" }]);
});

test("a reviewed change may be missing only if a failed apply touched it", () => {
  expect(match(plan("a"), [plan("a", "b")]).differences).toMatchObject([{ kind: "missing", address: "b" }]);
  expect(match(plan("a"), [plan("a", "b")], ["b"]).kind).toBe("same");
});

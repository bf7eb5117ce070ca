import fc from "fast-check";
import { matchesQuery, parseTagQuery } from "../../../src/core/domain/config/tag-query.js";
import { UserError } from "../../../src/core/domain/user-error.js";

const matches = (query, { tags = [], dir = "app", from } = {}) =>
  matchesQuery(parseTagQuery(query), { tags, dir }, from);

test.each([
  ["a and b or c", "(a and b) or c"],
  ["a or b and c", "a or (b and c)"],
  ["a or b or c", "(a or b) or c"],
  ["a b or c", "a and (b or c)"],
  ["a or b c", "a or (b and c)"],
  ["a and b c or d", "a and (b and (c or d))"],
  ["a or b c or d", "a or (b and (c or d))"],
  ["not a b", "(not a) and b"],
  ["a AND Not b", "a and not b"],
  ["a\r\nor\tb\n", "a or b"],
  ["dir~eu", "eu in dir"],
])("%j reads as %j", (query, explicit) => {
  expect(parseTagQuery(query)).toEqual(parseTagQuery(explicit));
});

test.each([
  ["()", "has `)` where it needs a tag"],
  ["a and", "ends where it needs a tag"],
  ["or a", "has `or` where it needs a tag"],
  ["(a", "ends where it needs `)`"],
  ["a)", "has `)` where it needs `and`, `or` or its end"],
  ["not not a", "has `not` where it needs a tag"],
  ["not a in dir", "has `in` where"],
  ["a in workspace", "has `workspace` where it needs `dir`"],
  ["'a", "has a quote that is never closed"],
  ['"\\'.repeat(300_000), "has a quote that is never closed"],
  ["(".repeat(100_000), "longer than the limit"],
])("bad query %#", (query, cause) => {
  expect(() => parseTagQuery(query)).toThrow(cause);
});

test("a blank query matches every stack", () => {
  expect([matches(""), matches("  ")]).toEqual([true, true]);
});

test("tags compare exactly", () => {
  expect(["prod", "Prod", "pro*", "pro"].filter((query) => matches(query, { tags: ["prod"] }))).toEqual(["prod"]);
});

test("quotes make a tag of a keyword, or of text with spaces and quotes", () => {
  expect(matches(String.raw`"or" 'dir:my app' "a\"b"`, { tags: ["or", "dir:my app", 'a"b'] })).toBe(true);
});

test("`in dir` takes whole path segments", () => {
  const pieces = ["foo", "bar/baz", "zoom", "az", "/bar/", "*", "foo/baz"];
  const found = pieces.filter((piece) => matches(`${piece} in dir`, { dir: "foo/bar/baz/zoom" }));
  expect(found).toEqual(["foo", "bar/baz", "zoom"]);
});

test("`relative_dir:` starts from the dependent, and matches nothing elsewhere", () => {
  expect(matches("relative_dir:../network", { dir: "eu/network", from: "eu/app" })).toBe(true);
  expect(matches("relative_dir:../network/", { dir: "eu/network", from: "eu/app" })).toBe(true);
  expect(matches("relative_dir:..", { dir: ".", from: "app" })).toBe(true);
  expect(matches("relative_dir:../network", { dir: "us/network", from: "eu/app" })).toBe(false);
  expect(matches("relative_dir:.", { dir: "." })).toBe(false);
});

test("a query in full parentheses means what its logic says", () => {
  const TAGS = ["a", "b", "c"];
  const { formula } = fc.letrec((tie) => ({
    formula: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...TAGS).map((tag) => [tag, (tags) => tags.includes(tag)]),
      tie("formula").map(([text, holds]) => [`not (${text})`, (tags) => !holds(tags)]),
      fc
        .tuple(tie("formula"), fc.constantFrom("and", "or", ""), tie("formula"))
        .map(([[left, p], word, [right, q]]) => [
          `(${left}) ${word} (${right})`,
          (tags) => (word === "or" ? p(tags) || q(tags) : p(tags) && q(tags)),
        ]),
    ),
  }));
  fc.assert(
    fc.property(formula, fc.subarray(TAGS), ([text, holds], tags) => matches(text, { tags }) === holds(tags)),
    { seed: 1, numRuns: 300 },
  );
});

test("any text is a query or a user's error", () => {
  const unit = fc.constantFrom("a", " ", "(", ")", '"', "'", "\\", " not ", " and ", " or ", " in ", "dir");
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      try {
        return typeof matches(text) === "boolean";
      } catch (error) {
        return error instanceof UserError;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

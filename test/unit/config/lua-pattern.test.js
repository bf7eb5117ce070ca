import fc from "fast-check";
import { compileLuaPattern } from "../../../src/core/domain/config/lua-pattern.js";
import { UserError } from "../../../src/core/domain/user-error.js";

const find = (pattern, text) => compileLuaPattern(pattern)(text);

test.each([
  ["", "main", true],
  ["main", "domain", true],
  ["^main$", "domain", false],
  ["main", "Main", false],
  ["^release-1$", "release-1", false],
  ["^release%-1$", "release-1", true],
  ["main|dev", "main", false],
  ["^\\d$", "1", false],
  ["^[%d]+$", "12", true],
  ["^[%w_]+$", "a_b", true],
  ["^[^%d]+$", "a1", false],
  ["^%D+$", "ab", true],
  ["^[]]$", "]", true],
  ["^[^]]$", "]", false],
  ["^[a-]$", "-", true],
  ["^[a%-z]$", "m", false],
  ["^ab?b$", "ab", true],
  ["^(a+)b%1$", "aabaa", true],
  ["^(a+)b%1$", "aaba", false],
  ["()%1", "a", false],
  ["%f[%a]x", "x", true],
  ["%f[%a]x", "ax", false],
  ["^%b()$", "(a(b))", true],
  ["^%b()$", "(a(b)", false],
  ["a^b$c", "a^b$c", true],
  ["^*", "*", true],
  ["^(a)*$", "a*", true],
  ["^.$", "é", false],
  ["^..$", "é", true],
  ["%a", "é", false],
])("%j on %j is %j", (pattern, text, expected) => {
  expect(find(pattern, text)).toBe(expected);
});

test.each([
  ["[a", "`[` that is never closed"],
  ["[]", "`[` that is never closed"],
  ["[^]", "`[` that is never closed"],
  ["a%", "`%` that lacks"],
  ["%bx", "`%` that lacks"],
  ["%fx", "`%` that lacks"],
  ["(a", "`(` that is never closed"],
  ["a)", "`)` that closes nothing"],
  ["(a%1)", "no capture `%1`"],
  ["%0", "no capture `%0`"],
  ["a".repeat(257), "longer than the limit"],
])("malformed pattern %#", (pattern, cause) => {
  expect(() => compileLuaPattern(pattern)).toThrow(cause);
});

test("a pattern that would backtrack for ever gets its answer", () => {
  expect(find(`${"a*".repeat(40)}b`, "a".repeat(100))).toBe(false);
});

test("back references that cannot be tried in time are refused", () => {
  expect(() => find("(.*)(.*)(.*)(.*)%1%2%3%4b", "a".repeat(200))).toThrow("take too long");
});

test("it agrees with a regular expression wherever both can say the same", () => {
  const atom = fc.constantFrom(
    ["a", "a"],
    [".", "."],
    ["%d", "\\d"],
    ["%-", "-"],
    ["[^a]", "[^a]"],
    ["[%da-b]", "[\\da-b]"],
  );
  const repeat = fc.constantFrom(["", ""], ["*", "*"], ["+", "+"], ["?", "?"], ["-", "*?"]);
  const items = fc.array(fc.tuple(atom, repeat), { maxLength: 5 });
  const text = fc.string({ unit: fc.constantFrom(..."ab1-"), maxLength: 6 });
  fc.assert(
    fc.property(fc.constantFrom("", "^"), items, fc.constantFrom("", "$"), text, (start, parts, end, subject) => {
      const [lua, regex] = [0, 1].map(
        (dialect) => start + parts.map(([a, r]) => a[dialect] + r[dialect]).join("") + end,
      );
      return find(lua, subject) === new RegExp(regex).test(subject);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("any text is a pattern or a user's error", () => {
  const text = fc.string({ unit: fc.constantFrom(..."abf1%[]^$()*+-?.") });
  fc.assert(
    fc.property(text, text, (pattern, subject) => {
      try {
        return typeof find(pattern, subject) === "boolean";
      } catch (error) {
        return error instanceof UserError;
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

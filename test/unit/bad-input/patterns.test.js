import { compileLuaPattern } from "../../../src/core/domain/config/lua-pattern.js";
import { matchesQuery, parseTagQuery } from "../../../src/core/domain/config/tag-query.js";
import { UserError } from "../../../src/core/domain/user-error.js";

function answerOf(ask) {
  try {
    return ask();
  } catch (error) {
    if (error instanceof UserError) return "refused";
    throw error;
  }
}

const matches = (query) => matchesQuery(parseTagQuery(query), { dir: "app", tags: ["a"] });

test.each([
  ["parentheses", `${"(".repeat(50_000)}a${")".repeat(50_000)}`],
  ["negations", `${"not ".repeat(50_000)}a`],
  ["alternatives", `${"b or ".repeat(50_000)}a`],
])("a tag query of 50,000 %s is answered or refused", (_, query) => {
  expect([true, "refused"]).toContain(answerOf(() => matches(query)));
});

test.each(["(a or b", "a and", "a or not", '"a'])("the tag query %s, which ends early, is refused", (query) => {
  expect(() => matches(query)).toThrow(UserError);
});

test.each(["[ab", "a%", "(a", "%b(", "%f"])("the Lua pattern %s, which ends early, is refused", (pattern) => {
  expect(() => compileLuaPattern(pattern)("a")).toThrow(UserError);
});

test.each([
  ["backtracks without end", `${"a*".repeat(30)}b`, "a".repeat(250)],
  ["is very long", `${"a?".repeat(20_000)}b`, "a".repeat(250)],
])("a Lua pattern that %s is answered or refused", (_, pattern, subject) => {
  expect([false, "refused"]).toContain(answerOf(() => compileLuaPattern(pattern)(subject)));
});

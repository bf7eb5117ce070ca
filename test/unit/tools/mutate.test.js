import { instrument } from "../../../scripts/mutate/guards.js";
import { aim } from "../../../scripts/mutate/listed.js";
import { Switch } from "../../../scripts/mutate/switch.js";
import { verdictOf } from "../../../scripts/mutate/verdict.js";

const told = (mutants) => mutants.map(({ code, becomes }) => `${code}: ${becomes}`);

// prettier-ignore
test.each([
  ["if (a) return 1;", ["a: false"]],
  ["if (a) { log(); throw b; }", ["a: false"]],
  ["if (a) refusals.push(b);", ["a: false"]],
  ["if (a) log();", []],
  ["if (a || b || c) return;", ["a: false", "b: false", "c: false", "a || b || c: false"]],
  ["if (!(a && b)) return;", ["a: true", "b: true", "!(a && b): false"]],
  ["const both = a && b; if (both) return;", ["a: true", "b: true", "both: false"]],
  ["return a && b;", ["a: true", "b: true"]],
  ["return a && { b };", ["a: true"]],
  ["return a ? b : c;", ["a: false", "a: true"]],
])("`%s` has the mutants %j", (body, expected) => {
  expect(told(instrument("f.ts", `function f() { ${body} }`).mutants)).toEqual(expected);
});

/** Returns the mutants of a function `f` that `check` kills. */
async function killedBy(source, check) {
  const { mutants, text } = instrument("f.ts", source);
  const mutation = new Switch();
  const f = new Function("mutation", `${text}; return f;`)(mutation);
  const killed = await mutation.killedBy(() => check(f), new Set(mutants.map(({ id }) => id)));
  return told(mutants.filter(({ id }) => killed.includes(id)));
}

const EITHER = "function f(a, b) { if (a || b) return 'refused'; }";

test("a test kills only the mutants that it notices", async () => {
  expect(await killedBy(EITHER, (f) => expect(f(true, false)).toBe("refused"))).toEqual(["a: false", "a || b: false"]);
  expect(await killedBy(EITHER, (f) => expect(f(true, true)).toBe("refused"))).toEqual(["a || b: false"]);
  expect(await killedBy(EITHER, (f) => f(true, false))).toEqual([]);
});

test("a test that passes only once kills nothing", async () => {
  let runs = 0;
  expect(await killedBy(EITHER, (f) => expect([f(true), ++runs]).toEqual(["refused", 1]))).toEqual([]);
});

test("a mutant that loops for ever is killed by its count of steps", async () => {
  expect(await killedBy("function f() { for (let n = 0; ; n++) if (n > 3) return; }", (f) => f())).toEqual([
    "n > 3: false",
  ]);
});

test.each(["other();", "scrub(); scrub();"])("a listed mutant of `scrub()` does not apply to `%s`", (source) => {
  expect(() => aim({ file: "f.ts", code: "scrub()", becomes: "" }, source)).toThrow(/f\.ts has `scrub\(\)` [02] times/);
});

describe("the verdict", () => {
  const excuse = { file: "f.ts", within: "f", code: "a", becomes: "false" };
  const [first, second] = [3, 7].map((line) => ({ ...excuse, id: line, line }));
  const survives = (line) => `f.ts:${line} survives: in f, \`a\` becomes \`false\``;

  test.each([
    ["passes once all are killed", [3, 7], [], []],
    ["names each survivor", [], [], [survives(3), survives(7)]],
    ["passes with an excuse for each survivor", [3], [excuse], []],
    ["lets an excuse serve only one survivor", [], [excuse], [survives(7)]],
    ["fails on an excuse for a killed mutant", [3, 7], [excuse], [expect.stringMatching(/no such survivor/)]],
  ])("%s", (_, killed, excuses, lines) => {
    expect(verdictOf([first, second], new Set(killed), excuses)).toMatchObject({ lines, passes: lines.length === 0 });
  });
});

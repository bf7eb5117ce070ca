import fc from "fast-check";
import { code, fence, fitBytes, table, text } from "../../../src/core/domain/text/markdown.js";
import { SEEDED } from "./plans.js";

test.each([
  ["prod/app_db@eu-1", "prod/app_db@eu-1"],
  ["<img> [a](b) &amp;", "&#60;img&#62; &#91;a&#93;(b) &#38;amp;"],
  ["*a* _b_ `c` |", "&#42;a&#42; &#95;b&#95; &#96;c&#96; &#124;"],
  ["ask @acme/owners on #12, GH-3", "ask @&#8203;acme/owners on #&#8203;12, GH-&#8203;3"],
  ["#12", "&#35;&#8203;12"],
  ["a&#12", "a&#38;#&#8203;12"],
  ["1. item", "1&#46; item"],
  ["https://example.com", "https&#58;//example.com"],
  ["one\r\n# two\x1b\u202e", "one # two"],
])("text(%j)", (value, expected) => {
  expect(text(value)).toBe(expected);
});

test.each([
  ['a.b["c"]', '`a.b["c"]`'],
  ["`a``b", "``` `a``b ```"],
  ["one\ntwo", "`one two`"],
  ["a|<b>", "<code>a&#124;&#60;b&#62;</code>"],
  ["", "<code></code>"],
])("code(%j)", (value, expected) => {
  expect(code(value)).toBe(expected);
});

test("a fence outlasts the backticks inside it, also those that a control character kept apart", () => {
  expect(fence("``\x1b``\r\n\tx", "diff")).toBe("`````diff\n````\n\tx\n`````");
});

test("a table can align numbers", () => {
  expect(table(["Stack", { title: "Add", align: "right" }], [["app", "2"]])).toBe(
    "| Stack | Add |\n| --- | --: |\n| app | 2 |",
  );
});

test("fitBytes keeps as many whole characters as fit", () => {
  const property = fc.property(fc.string({ unit: "binary" }), fc.nat(40), (value, max) => {
    const fitted = fitBytes(value, max);
    expect(Buffer.byteLength(fitted)).toBeLessThanOrEqual(max);
    if (Buffer.byteLength(value) <= max) return expect(fitted).toBe(value);
    expect(Buffer.byteLength(fitted)).toBeGreaterThan(max - 4);
    expect(fitted.isWellFormed() && value.startsWith(fitted.slice(0, -1))).toBe(true);
  });
  fc.assert(property, SEEDED);
});

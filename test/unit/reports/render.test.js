import { marked } from "marked";
import { renderCosts } from "../../../src/core/domain/render/costs.js";
import { renderReportLines, renderReportTexts } from "../../../src/core/domain/render/step-reports.js";
import { read, SECRET, unknown, usd } from "./reading.js";

const stackWith = (...args) => ({ name: "app", reports: [read("markdown", ...args)] });
const htmlOf = (markdown) => marked(`${renderReportTexts([stackWith(markdown)], 5000)}\n\n**after** [x]`);

test("Markdown stays Markdown, with a BOM and CRLF", () => {
  expect(htmlOf("\uFEFF# Title\r\n\r\n| a |\r\n|-|\r\n| 1 |\r\n")).toMatch(/<h1>Title<\/h1>\s*<table>/);
});

test.each([
  "```\nopen",
  "a\r\r```",
  "</blockquote></details>\n\n### Approved",
  "<\x00/details>",
  "<!-- planlock:previews 0 -->",
  "<!-- open",
  "<pre>",
  "[x]: https://example.com",
  "@acme/everyone &#64;acme",
])("%j stays in its section", (markdown) => {
  const [, inside] =
    /^<details>.*\s*<blockquote>([^]*)<\/blockquote>\s*<\/details>\s*<p><strong>after<\/strong> \[x]<\/p>\s*$/.exec(
      htmlOf(markdown),
    );
  expect(inside).not.toMatch(/<!--|<\/details|<\/blockquote|@acme|&#64;/);
});

test("Markdown is scrubbed, or withheld with the values", () => {
  expect(renderReportTexts([stackWith(`is ${SECRET}`)], 5000)).toContain("> is ***");
  const withheld = [stackWith("a value", { addressesOnly: true })];
  expect([renderReportTexts(withheld, 5000), renderReportLines(withheld, 5000)]).toEqual([
    "",
    expect.stringContaining("withheld"),
  ]);
});

test("a long report is cut to its share, and leaves room for the next", () => {
  const shown = renderReportTexts([stackWith("é\n".repeat(9000)), stackWith("second")], 5000);
  expect(Buffer.byteLength(shown)).toBeLessThanOrEqual(5000);
  expect(shown).toMatch(/cut short[^]*> second/);
});

const planned = (name, cost, outcome = "changes") => ({ record: { name, plan: { outcome, cost } }, status: {} });

test.each([
  [planned("b", usd(-0.5)), "+1,199.50 USD"],
  [planned("b", undefined), "unknown: +1,200.00 USD without 1 stack"],
  [planned("b", usd(0), "errored"), "unknown: +1,200.00 USD without 1 stack"],
  [planned("b", unknown("failed")), "unknown: +1,200.00 USD without 1 stack"],
  [planned("b", { ...usd(1), currency: "EUR" }), "unknown: the reports are in different currencies"],
])("with %j the total is %s", (other, total) => {
  expect(renderCosts([planned("a", usd(1200)), other], 2000)).toContain(`| **Total** | **${total}** |`);
});

test("without reports or a threshold, cost is not mentioned", () => {
  expect(renderCosts([planned("a")], 2000)).toBe("");
});

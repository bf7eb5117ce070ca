import { annotationsOfReports } from "../../../src/core/domain/render/step-reports.js";
import { read, resultAt, scan, SECRET } from "./reading.js";

const findingsOf = (...args) => read("sarif", scan(...args)).scan.findings;
const inMain = (more) => resultAt({ uri: "main.tf" }, { startLine: 3 }, more);

const originalUriBaseIds = {
  ROOT: { uri: "file:///work/repo/" },
  SUB: { uri: "app/sub/", uriBaseId: "ROOT" },
  ELSEWHERE: { uri: "file:///" },
  LOOP: { uri: "a/", uriBaseId: "LOOP" },
};

test.each([
  [{ uri: "main.tf" }, "app/main.tf"],
  [{ uri: "../modules/db/main.tf" }, "modules/db/main.tf"],
  [{ uri: "modules/db/main.tf", uriBaseId: "%SRCROOT%" }, "modules/db/main.tf"],
  [{ uri: "/main.tf" }, "app/main.tf"],
  [{ uri: "my%20file.tf" }, "app/my file.tf"],
  [{ uri: "file:///work/repo/app/main.tf" }, "app/main.tf"],
  [{ uri: "x.tf", uriBaseId: "SUB" }, "app/sub/x.tf"],
  [{ uri: "main.tf", uriBaseId: "ELSEWHERE" }, "app/main.tf"],
  [{ uri: "main.tf", uriBaseId: "LOOP" }, "app/main.tf"],
  [{ index: 0 }, "app/sub/x.tf"],
  [{ uri: "", uriBaseId: "ROOT" }, undefined],
  [{ uri: "100%.tf" }, undefined],
  [{ uri: ".terraform/m/a.tf" }, undefined],
  [{ uri: "git::https://example.com/m/main.tf" }, undefined],
  [{ uri: "file:///tmp/tfplan.json" }, undefined],
])("%j is %s", (artifact, file) => {
  const run = { originalUriBaseIds, artifacts: [{ location: { uri: "sub/x.tf" } }] };
  expect(findingsOf([resultAt(artifact)], run).map((finding) => finding.file)).toEqual([file]);
});

test("a level is the result's, else its rule's, else a warning, and the most serious come first", () => {
  const rules = [
    { id: "R1", defaultConfiguration: { level: "error" }, messageStrings: { m: { text: "{0} is open" } } },
  ];
  const results = [
    inMain({ level: "none" }),
    inMain({ ruleId: "R2" }),
    { ruleIndex: 0, message: { id: "m", arguments: ["22"] } },
  ];
  expect(findingsOf(results, { tool: { driver: { rules } } })).toMatchObject([
    { level: "error", rule: "R1", message: "22 is open" },
    { level: "warning", rule: "R2" },
    { level: "note", rule: "R1" },
  ]);
});

test("passes and suppressed results are no findings, unless the suppression is not accepted", () => {
  const results = [
    ...[{ kind: "pass" }, { baselineState: "absent" }, { suppressions: [{ kind: "inSource" }] }],
    ...[{ suppressions: [] }, { suppressions: [{ status: "rejected" }] }],
  ];
  expect(read("sarif", scan(results.map(inMain))).scan).toMatchObject({ counts: { warning: 2 }, suppressed: 1 });
});

test.each([
  ["a banner", "Checkov 3\n{}", "succeeded", "It did not print SARIF."],
  ["no run", { runs: [] }, "succeeded", "The scan did not finish."],
  ["no results", scan(undefined), "succeeded", "The scan did not finish."],
  [
    "a failed call",
    scan([], { invocations: [{ executionSuccessful: false }] }),
    "succeeded",
    "The scan did not finish.",
  ],
  ["a failure without a finding", scan([]), "failed", "The step failed."],
])("%s is not a clean scan", (_, printed, outcome, problem) => {
  expect(read("sarif", printed, { outcome })).toEqual({ title: "tool", problem });
});

test("a scanner that fails for its findings is read, and all are counted though not all are kept", () => {
  const report = read("sarif", scan(Array(300).fill(inMain())), { outcome: "failed" });
  expect([report.problem, report.scan.counts.warning, report.scan.findings.length]).toEqual([undefined, 300, 200]);
});

test("a message is scrubbed before it is cut, or withheld with the values", () => {
  const printed = scan([inMain({ message: { text: "x".repeat(990) + SECRET } })]);
  expect(read("sarif", printed).scan.findings[0].message).toMatch(/x\*\*\*$/);
  expect(annotationsOfReports([{ reports: [read("sarif", printed, { addressesOnly: true })] }])).toEqual([
    { path: "app/main.tf", line: 3, level: "warning", title: "R1", message: "R1" },
  ]);
});

test("stacks that share a file mark it once, on its first line if the finding has none", () => {
  const reports = [read("sarif", scan([resultAt({ uri: "main.tf" }, undefined, { level: "note" }), resultAt()]))];
  expect(annotationsOfReports([{ reports }, { reports }])).toMatchObject([{ line: 1, level: "notice" }]);
});

// Turns what a step printed into the report that reviewers may see.
import type { ReportFormat } from "../../config/steps.js";
import { unknownCost } from "../../cost.js";
import { documentIn } from "../../json-document.js";
import { fitBytes } from "../../text/markdown.js";
import { names } from "../../text/quoting.js";
import { readInfracost } from "./infracost.js";
import type { Checkout } from "./sarif-files.js";
import { readSarif } from "./sarif.js";
import { LEVELS, type Finding, type StepReport } from "./step-report.js";

export const MAX_REPORT_BYTES = 10_000_000;
const MARKDOWN_BYTES = 60_000;
const MOST_FINDINGS = 200;

export const TOO_LARGE = `It printed more than ${MAX_REPORT_BYTES / 1_000_000} MB, which is the limit for a report.`;
const FAILED = "The step failed.";

/** A step with `report` that has run. */
export interface Printed {
  format: ReportFormat;
  title: string;
  /** Its standard output, not yet scrubbed. */
  output: string;
  outcome: "succeeded" | "failed" | "too-large";
}

export interface Reading {
  checkout: Checkout;
  /** The types of the resources that the plan creates or changes. */
  changedTypes: string[];
  scrub: (text: string) => string;
  /** Any of a report's own prose may quote a value, so only figures, rules and places are kept. */
  addressesOnly: boolean;
}

type Reader = (printed: Printed, reading: Reading) => Omit<StepReport, "title">;

const markdown: Reader = ({ output, outcome }, { scrub, addressesOnly }) => {
  const problem = outcome === "succeeded" ? undefined : FAILED;
  if (output.trim() === "") return { problem };
  if (addressesOnly) return { problem: problem ?? "Its text is withheld, since this plan shows only addresses." };
  return { problem, markdown: fitBytes(scrub(output).trimEnd(), MARKDOWN_BYTES) };
};

const sarif: Reader = ({ output, outcome }, { checkout, scrub, addressesOnly }) => {
  const scanned = readSarif(documentIn(output), checkout);
  if (scanned.kind === "unreadable") return { problem: outcome === "succeeded" ? "It did not print SARIF." : FAILED };
  const { findings, suppressed, isWhole } = scanned;
  const problem = isWhole ? undefined : "The scan did not finish.";
  // A scanner fails when it finds something. One that fails without a finding has not shown that there is none.
  if (findings.length === 0 && (problem || outcome !== "succeeded")) return { problem: problem ?? FAILED };

  const at = (level: Finding["level"]) => findings.filter((finding) => finding.level === level);
  const shown = (finding: Finding): Finding => ({
    ...finding,
    rule: fitBytes(scrub(finding.rule), 200),
    message: addressesOnly ? "" : fitBytes(scrub(finding.message), 1000),
    file: finding.file && scrub(finding.file),
  });
  const counts = { error: at("error").length, warning: at("warning").length, note: at("note").length };
  return { problem, scan: { counts, suppressed, findings: LEVELS.flatMap(at).slice(0, MOST_FINDINGS).map(shown) } };
};

const infracost: Reader = ({ output, outcome }, { changedTypes, scrub, addressesOnly }) => {
  if (outcome !== "succeeded") return { problem: FAILED, cost: unknownCost("failed") };
  const estimated = readInfracost(documentIn(output), changedTypes);
  if (estimated.kind === "known") return { cost: estimated };
  const { why, problem, quoted = [] } = estimated;
  const said = addressesOnly || quoted.length === 0 ? "" : ` Its report has ${names(quoted.map(scrub))}.`;
  return { problem: problem + said, cost: unknownCost(why) };
};

export function readReport(printed: Printed, reading: Reading): StepReport {
  const read = { markdown, sarif, infracost }[printed.format];
  const report = read({ ...printed, output: printed.output.replace(/^\uFEFF/, "") }, reading);
  const title = fitBytes(reading.scrub(printed.title), 100);
  return { title, ...report, ...(printed.outcome === "too-large" && { problem: TOO_LARGE }) };
}

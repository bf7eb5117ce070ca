// Reads the findings in SARIF 2.1.0.
import * as z from "zod";
import { Artifact, fileOf, type Checkout } from "./sarif-files.js";
import type { Finding } from "./step-report.js";

const Level = z.enum(["error", "warning", "note", "none"]);
const Text = z.object({ text: z.string().optional() });

const Rule = z.object({
  id: z.string().optional(),
  shortDescription: Text.nullish(),
  messageStrings: z.record(z.string(), Text).nullish(),
  defaultConfiguration: z.object({ level: Level.optional() }).nullish(),
});
const Component = z.object({ rules: z.array(Rule).nullish() });

const Location = z.object({
  physicalLocation: z
    .object({ artifactLocation: Artifact.nullish(), region: z.object({ startLine: z.int32().nullish() }).nullish() })
    .nullish(),
});

const Result = z.object({
  ruleId: z.string().optional(),
  ruleIndex: z.number().optional(),
  rule: z.object({ id: z.string().optional(), index: z.number().optional() }).optional(),
  kind: z.string().default("fail"),
  level: Level.optional(),
  message: Text.extend({ id: z.string().optional(), arguments: z.array(z.string()).optional() }).optional(),
  locations: z.array(Location).nullish(),
  suppressions: z.array(z.object({ status: z.string().default("accepted") })).nullish(),
  baselineState: z.string().optional(),
});
type Result = z.infer<typeof Result>;

const Run = z.object({
  tool: z.object({ driver: Component, extensions: z.array(Component).nullish() }).optional(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).nullish(),
  originalUriBaseIds: z.record(z.string(), Artifact).nullish(),
  artifacts: z.array(z.object({ location: Artifact.optional() })).nullish(),
  results: z.array(Result).nullish(),
});
type Run = z.infer<typeof Run>;

const Log = z.object({ runs: z.array(Run) });

export type Scanned =
  | { kind: "unreadable" }
  /** The findings are not yet scrubbed. Unless the scan `isWhole`, there may be more. */
  | { kind: "read"; findings: Finding[]; suppressed: number; isWhole: boolean };

export function readSarif(document: unknown, checkout: Checkout): Scanned {
  const runs = Log.safeParse(document).data?.runs;
  if (!runs) return { kind: "unreadable" };
  const found = runs.flatMap((run) => (run.results ?? []).filter(isFinding).map((result) => ({ run, result })));
  const findings = found.flatMap(({ run, result }) => (isSuppressed(result) ? [] : findingOf(run, result, checkout)));
  const isWhole = runs.length > 0 && runs.every(hasFinished);
  return { kind: "read", findings, suppressed: found.length - findings.length, isWhole };
}

/** In SARIF, a scan that found nothing has an empty list of results, and one that did not run has none. */
const hasFinished = ({ results, invocations }: Run): boolean =>
  Array.isArray(results) && !invocations?.some(({ executionSuccessful }) => executionSuccessful === false);

const isFinding = ({ kind, baselineState }: Result): boolean =>
  kind !== "pass" && kind !== "notApplicable" && baselineState !== "absent";

const isSuppressed = ({ suppressions }: Result): boolean =>
  !!suppressions?.length && suppressions.every(({ status }) => status === "accepted");

function findingOf(run: Run, result: Result, checkout: Checkout): Finding {
  const { message, kind, locations } = result;
  const id = result.ruleId ?? result.rule?.id;
  const rule = ruleOf(run, id, result.ruleIndex ?? result.rule?.index);
  const level = result.level ?? (kind === "fail" ? (rule?.defaultConfiguration?.level ?? "warning") : "none");
  const template = message?.text ?? rule?.messageStrings?.[message?.id ?? ""]?.text ?? rule?.shortDescription?.text;

  const { artifactLocation: given, region } = locations?.[0]?.physicalLocation ?? {};
  const artifact = given?.uri === undefined ? run.artifacts?.[given?.index ?? -1]?.location : given;
  const file = artifact && fileOf(artifact, run.originalUriBaseIds ?? {}, checkout);
  const line = region?.startLine ?? 0;
  return {
    level: level === "none" ? "note" : level,
    rule: id ?? rule?.id ?? "",
    message: (template ?? "").replace(/\{(\d+)\}/g, (whole, at: string) => message?.arguments?.[Number(at)] ?? whole),
    ...(file && { file, ...(line > 0 && { line }) }),
  };
}

function ruleOf({ tool }: Run, id: string | undefined, index = -1) {
  if (id === undefined) return tool?.driver.rules?.[index];
  return [tool?.driver, ...(tool?.extensions ?? [])]
    .flatMap((part) => part?.rules ?? [])
    .find((rule) => rule.id === id);
}

import { comment } from "../advice.js";
import type { StackEnding } from "../ledger/events.js";
import type { Unsaved } from "../ledger/references.js";
import type { ApplyProgress } from "../plan/apply-events.js";
import type { FailedCheck } from "../plan/failed-checks.js";
import type { Failure, Note } from "../plan/results.js";
import { fitAdvice, fitProblem, ON_PULL, type Place } from "../rules/place.js";
import { renderAdvice } from "../text/advice.js";
import { code, fence, some } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";
import { COMMENT_BYTES, renderFailure, renderNote } from "./comment.js";
import { describeCheck } from "./plan-sentences.js";

export interface ApplyResult extends StackEnding {
  progress: ApplyProgress;
  failure?: Failure;
  notes: Note[];
  /** The `check` blocks that fail after the apply. */
  failedChecks?: FailedCheck[];
  /** The state after the apply, sealed. */
  sealedState?: Uint8Array;
  /** planlock has no copy of the unsaved state: the engine wrote none, or its file could not be read. */
  stateLost?: boolean;
  /** The backend's own lock stayed held, so nothing was changed. */
  backendLocked?: boolean;
  /** A sandbox's outputs that may be shown. */
  outputs?: [name: string, value: string][];
}

/**
 * An apply's report, beyond the plan comment: how far a failed apply got, failing checks, and what its steps printed.
 */
export function renderApplyReport(
  results: ApplyResult[],
  skipped: string[],
  runUrl: string,
  place = ON_PULL,
): string | undefined {
  const failed = results.filter(({ outcome }) => outcome !== "applied");
  const notes = results.flatMap(({ stack, notes }) => notes.map((note) => renderNote(stack, note, 8000)));
  const checks = results.flatMap(({ stack, failedChecks = [] }) =>
    failedChecks.map((check) => `- ${prose(`${quote(stack)}: ${describeCheck(check).replace(/\s+/g, " ")}`)}`),
  );
  if (failed.length + notes.length + checks.length === 0) return undefined;

  const applied = results.filter(({ outcome }) => outcome === "applied").map(({ stack }) => stack);
  const interrupted = failed.some(({ outcome }) => outcome === "interrupted");
  const sections = [
    `### ${failed.length === 0 ? "Applied" : interrupted ? "The apply was interrupted" : "The apply failed"}`,
    some(
      failed.map((result) => renderFailed(result, runUrl, place)),
      COMMENT_BYTES * 0.7,
      "stack",
    ),
    applied.length > 0 && prose(`Applied in full: ${names(applied)}.`),
    skipped.length > 0 && prose(`Not started: ${names(skipped)}.`),
    checks.length > 0 && `**Failing checks**\n\n${some(checks, COMMENT_BYTES * 0.05, "check", "\n")}`,
    some(notes, COMMENT_BYTES * 0.15, "output"),
    failed.length > 0 && "Do not re-run this run: GitHub would delete its artifacts, and the state's backup with them.",
    `<sub>[log and state backup](${runUrl})</sub>`,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function renderFailed(
  { stack, progress, failure, unsaved, stateLost }: ApplyResult,
  runUrl: string,
  place: Place,
): string {
  const list = (title: string, addresses: string[]) =>
    addresses.length > 0 &&
    `${title}:\n${some(
      addresses.map((address) => `- ${code(address)}`),
      6000,
      "object",
      "\n",
    )}`;
  return [
    failure && renderFailure(stack, unsaved ? { ...failure, remedy: RESTORE_FIRST } : fitProblem(failure, place), 8000),
    unsaved?.stored &&
      prose(
        renderAdvice(
          comment("restore", {
            words: [stack],
            note: "to put it back with a maintainer's approval, or follow these steps",
          }),
        ),
      ),
    unsaved && (stateLost ? LOST_STATE : restoreSteps(unsaved, runUrl)),
    unsaved && `After that: ${renderAdvice(fitAdvice(LIFT_THE_BLOCK, place))}`,
    list("Done", progress.done),
    list("Failed", progress.failed),
    list("Not started", progress.notStarted),
  ]
    .filter(Boolean)
    .join("\n\n");
}

const RESTORE_FIRST = "Restore its state first, as described below.";
const LIFT_THE_BLOCK = comment("plan", { note: ", which lifts the block once the backend has the newer state" });

const LOST_STATE = [
  "> [!CAUTION]\n> The backend did not take the new state, and `errored.tfstate` could not be read. The stack is blocked.",
  "If the runner still has that file in the stack's directory, restore it with `terraform state push errored.tfstate`. If not, bring the state in line with the objects under Done and Failed, with `import`, `state rm` or `apply -refresh-only`.",
].join("\n\n");

function restoreSteps({ stored }: Unsaved, runUrl: string): string {
  const file = stored?.file ?? "errored.sealed";
  const fromLog = `the base64 text under "Sealed errored.tfstate" from [the log](${runUrl}) of the attempt that failed, and decode it to ${code(file)} with ${code("base64 -d")}.`;
  const get = stored
    ? `Download [the sealed state](${runUrl}/artifacts/${stored.artifact}), and unzip it. If it is gone, copy ${fromLog}`
    : `The upload failed too. Copy ${fromLog}`;
  return [
    "> [!CAUTION]\n> The backend did not take the new state. Until it is restored, the stack is blocked.",
    `${get} Then, in the stack's initialised directory and workspace, with its engine and variables, and the encryption key in \`PLANLOCK_KEY\`:`,
    fence(`planlock unseal ${file} > errored.tfstate\nterraform state push errored.tfstate  # or tofu`, "sh"),
  ].join("\n\n");
}

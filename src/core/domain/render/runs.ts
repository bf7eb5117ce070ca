// What a run was asked for, and why a stack cannot be parked.
import { comment, either, inOrder, REPEAT, waitFor } from "../advice.js";
import { RunSpec } from "../ledger/change.js";
import { waitsOnlyForPause, type Pause } from "../ledger/pauses.js";
import { Refusal } from "../ledger/refusal.js";
import type { ChangeView, StackView } from "../ledger/view.js";
import type { StackResult } from "../plan/results.js";
import { Problem } from "../problem.js";
import { typed } from "../text/advice.js";
import { code, fitBytes, plural, some } from "../text/markdown.js";
import { prose, shortCommit } from "../text/prose.js";
import { joined, names, quote } from "../text/quoting.js";
import { nameOf } from "./holder-name.js";
import { explainPause } from "./pauses.js";

/** As plain text, such as "replace `aws_instance.web` in `app`". */
export function describeRun({ stacks, options: { replace, target } = {}, destroy, commit }: RunSpec): string {
  if (destroy) return `park ${names(stacks)}`;
  if (commit) return `restore ${names(stacks)}`;
  const part = target ? `only ${names(target)} of ` : "";
  return `${replace ? `replace ${names(replace)} in` : "apply"} ${part}${names(stacks)}`;
}

export const titleOfRun = (spec: RunSpec, branch: string): string =>
  `${spec.scheduled ? "A schedule could not" : `Run on ${branch}:`} ${describeRun(spec).replaceAll("`", "")}`;

const GOES_ON = "It is applied with no further command once it may be, if its plan is still the same.";

export const explainApprovedRun = (pauses: Pause[]): string =>
  `Approved, and not yet applied. ${pauses.map((pause) => explainPause(pause, { kind: "run" }).cause).join(" ")} ${GOES_ON} To cancel the run, comment ${typed("unlock")}.`;

/** What becomes of a schedule's stacks once a person has cancelled its run. */
export function afterCancelling({ scheduled, destroy, stacks }: RunSpec): string | undefined {
  if (!scheduled) return undefined;
  return destroy
    ? "What is still up then stays up until the schedule next parks it."
    : `What is still parked then stays parked until ${typed("run", stacks)}.`;
}

export const explainLeftUp = (stacks: string[]): string =>
  `It leaves ${names(stacks)} up, which came into use after the parking had begun.`;

export function renderRun(view: ChangeView): string | undefined {
  if (view.kind !== "run") return undefined;
  const { spec, baseRef, state } = view;
  const asker = spec.scheduled ? "A schedule" : spec.by === undefined ? "Somebody" : quote(spec.by);
  const mayCancel = state === "open" && !view.history.some(({ stack }) => view.held.includes(stack));
  const sentences = [
    `${asker} asked to ${describeRun(spec)}, with the code of ${quote(spec.commit ? shortCommit(spec.commit) : baseRef)}.`,
    state === "open" && view.done && `It is done with ${names(view.done)}.`,
    spec.leftUp && explainLeftUp(spec.leftUp),
    spec.destroy &&
      `Parking destroys every object, and ${typed("run", spec.stacks)} creates them anew, without their data.`,
    state === "open" && !spec.scheduled && waitsOnlyForPause(view) && `It is approved. ${GOES_ON}`,
    mayCancel && `To cancel the run, close this issue or comment ${typed("unlock")}.`,
    mayCancel && afterCancelling(spec),
  ];
  return prose(sentences.filter(Boolean).join(" "));
}

export function explainParking(refusal: Extract<Refusal, { kind: "unparkable" | "half-parked" | "parked" }>): Problem {
  const stack = quote(refusal.stack);
  if (refusal.kind === "parked")
    return {
      cause: `${stack} is parked.`,
      remedy: comment("run", { words: [refusal.stack], note: "to bring it back" }),
    };
  if (refusal.kind === "half-parked") {
    const { readers, holder, scheduled } = refusal;
    // No schedule is a reason to destroy a stack that it does not name.
    const parkReaders = scheduled ? waitFor("it to have no reader") : comment("run --destroy", { words: readers });
    return {
      cause: `${stack} is half destroyed, and is now read by ${holder === undefined ? names(readers) : `a stack that ${nameOf(holder)} has applied`}.`,
      remedy: either(
        { kind: "open-pull-and-adopt", stacks: [refusal.stack], note: "to bring it back" },
        inOrder(
          holder === undefined ? parkReaders : waitFor("that to be merged or rolled back"),
          comment("plan", { on: "here", note: "to finish parking it" }),
        ),
      ),
    };
  }
  const { why, by } = refusal;
  const cause = `${stack} cannot be parked:`;
  const holder = joined(by.map(nameOf));
  switch (why) {
    case "locked":
      return {
        cause: `${cause} ${holder} has its lock, or waits for it.`,
        remedy: inOrder(waitFor("that to be over"), REPEAT),
      };
    case "dirty":
      return {
        cause: `${cause} ${holder} has applied changes to it, or to a stack that reads it, which the branch lacks.`,
        remedy: inOrder(waitFor("those to be merged or rolled back"), REPEAT),
      };
    case "read":
      return {
        cause: `${cause} it is read by ${names(by)}, which would stay up.`,
        remedy: comment("run --destroy", { words: [...by, refusal.stack], note: "to park them together" }),
      };
    case "unapplied":
      return {
        cause: `${cause} its code is not known to be applied, and restoring it would apply that code unreviewed.`,
        remedy: "Act on its drift issue.",
      };
  }
}

export const explainStillUp = (stacks: string[]): string =>
  `The apply had brought ${names(stacks)} back from parking, and a rollback parks nothing: ${typed("run --destroy", stacks)} on any issue does.`;

export const explainParkedUpstream = (upstream: string[], readers: string[]): Problem => ({
  cause: `${names(upstream)} is parked, and ${names(readers)} cannot be planned without its outputs.`,
  remedy: comment("run", { words: [...upstream, ...readers], note: "to bring them back in order" }),
});

export const warnOfParkedUpstream = (upstream: string[]): string =>
  `This stack reads ${names(upstream)}, which was parked when this was planned. ${typed("run", upstream)} on any issue brings that back.`;

export const PARKED_PLAN = "This stack was parked when this was planned. Applying the plan brings it back.";

type Scheduled = StackView & Pick<Partial<StackResult>, "objects"> & { name: string };

/** What a pull request's new schedules will destroy. */
export function renderNewSchedules(stacks: Scheduled[], maxBytes: number): string {
  const scheduled = stacks.filter(({ record }) => record.newSchedule);
  const sections = scheduled.flatMap(({ name, record: { newSchedule }, objects }) => {
    if (!newSchedule) return [];
    const { down, up, timezone } = newSchedule;
    const what = objects ? `its ${plural(objects.length, "object")}` : "all of its objects";
    const lead = `Once this is merged, a schedule destroys ${quote(name)} at ${quote(down)} (${timezone}), with ${what} and their data, and no review. It creates them anew at ${quote(up)}.`;
    const list = some(
      (objects ?? []).map((address) => `- ${code(fitBytes(address, 500))}`),
      maxBytes / scheduled.length / 2,
      "object",
      "\n",
    );
    return [`> [!CAUTION]\n> ${prose(lead)}`, list].filter(Boolean).join("\n\n");
  });
  return some(sections, maxBytes, "scheduled stack");
}

// Advice is written for a pull request. This fits it to the place where it is shown, whose commands may be others.
import { approveById, comment, either, openPull, type Advice, type Comment, type Step } from "../advice.js";
import { digestOf } from "../digest.js";
import { changeIdOf, type Holder } from "../ledger/holder.js";
import type { Problem } from "../problem.js";
import type { Operation } from "./router.js";

export type Place =
  | { kind: "pull-request" }
  /** A pull request, where it speaks of its place in the line for the train. */
  | { kind: "line" }
  /** The issue of that kind of change. */
  | { kind: "branch" | "train" | "drift" | "run" }
  /** The issue of a closed pull request that left stacks dirty. */
  | { kind: "leftovers"; pull: number }
  /** A pull request, where it speaks of its sandbox. `down` says that the sandbox is to be destroyed. */
  | { kind: "sandbox"; down: boolean }
  /** The issue of a sandbox that could not be destroyed. */
  | { kind: "teardown"; pull: number }
  /** A lock record, which takes no command. Without a `pull`, its holder has an issue. */
  | { kind: "lock-record"; pull?: number }
  /** Another place, where it speaks of a rollback. */
  | { kind: "rollback"; on: Place };

export const ON_PULL: Place = { kind: "pull-request" };

/** Where a holder's change is shown. */
export function placeOf(holder: Holder): Place {
  const id = changeIdOf(holder);
  if (!id) return ON_PULL;
  if (id.kind === "sandbox") return { kind: "teardown", pull: id.pull };
  return id.kind === "rollback" ? { kind: "rollback", on: placeOf(id.of) } : { kind: id.kind };
}

/** The place that a holder's issue is. A pull request has an issue only for what it left behind. */
export function issuePlaceOf(holder: Holder): Place {
  const id = changeIdOf(holder);
  return id?.kind === "pull-request" ? { kind: "leftovers", pull: id.pull } : placeOf(holder);
}

/** Where an operation's refusals are shown, and what they speak of. Undefined if the thread of its request says all. */
export function placeOfOperation(operation: Operation): Place | undefined {
  switch (operation.kind) {
    case "queue":
      return { kind: "line" };
    case "sandbox":
      return { kind: "sandbox", down: operation.command.undo };
    case "rollback":
    case "apply-rollback":
      return { kind: "rollback", on: operation.request.pull ? ON_PULL : issuePlaceOf(operation.holder) };
    case "run":
      return { kind: "run" };
    case "serve-branches":
      return { kind: "branch" };
    default:
      return undefined;
  }
}

export const fitProblem = <Any extends Problem>(problem: Any, place: Place): Any =>
  problem.remedy === undefined ? problem : { ...problem, remedy: fitAdvice(problem.remedy, place) };

/** Leaves out each way that has a step which cannot be taken in the place. Some way is always left. */
export const fitAdvice = (advice: Advice, place: Place): Advice => fit(advice, place) ?? lastResort(place);

function fit(advice: Advice, place: Place): Advice | undefined {
  if (typeof advice === "string") return advice;
  switch (advice.kind) {
    case "remark": {
      const rest = fit(advice.advice, place);
      return rest && { ...advice, advice: rest };
    }
    case "either":
    case "in-order": {
      const parts = advice.parts.flatMap((part) => fit(part, place) ?? []);
      const least = advice.kind === "either" ? 1 : advice.parts.length;
      return parts.length >= least ? { ...advice, parts: withoutRepeats(parts) } : undefined;
    }
    default:
      return fitStep(advice, place);
  }
}

function withoutRepeats(parts: Advice[]): Advice[] {
  const ids = parts.map((part) => digestOf([typeof part === "string" ? part : { ...part, note: undefined }]));
  return parts.filter((_, index) => ids.indexOf(ids[index] ?? "") === index);
}

function lastResort(place: Place): Advice {
  switch (place.kind) {
    case "pull-request":
    case "line":
      return comment("plan");
    case "branch":
    case "drift":
    case "run":
      return openPull("with a fix");
    case "train":
      return either(comment("plan"), comment("rollback"));
    case "leftovers":
    case "rollback":
      return comment("rollback");
    case "lock-record":
      return comment("status", { on: place.pull ?? "the issue" });
    case "sandbox":
      return comment(place.down ? "sandbox --destroy" : "sandbox");
    case "teardown":
      return comment("sandbox --destroy", { on: place.pull });
  }
}

const isApproval = ({ kind }: Step) => kind.startsWith("approve");
const isOneOf = (step: Step, ...commands: Comment["command"][]) =>
  step.kind === "comment" && !isElsewhere(step) && commands.includes(step.command);
const isElsewhere = ({ on = "here" }: Comment) => on !== "here";

function fitStep(step: Step, place: Place): Step | undefined {
  const plans = isOneOf(step, "plan", "destroy");
  const applies = isOneOf(step, "apply") || isApproval(step);
  const byId = step.kind === "approve-by-id" ? step : approveById();
  // A run is started on an issue, or by hand.
  if (isOneOf(step, "run", "run --destroy") && ["pull-request", "line", "sandbox"].includes(place.kind))
    return undefined;
  switch (place.kind) {
    case "pull-request":
      return step;
    case "line":
      if (step.kind === "repeat-command" || isOneOf(step, "apply")) return comment("queue");
      return isOneOf(step, "apply --break-glass", "rollback") ? undefined : step;
    case "rollback":
      if (isOneOf(step, "abandon")) return undefined;
      if (isOneOf(step, "apply --break-glass")) return step;
      return applies ? byId : fitStep(plans ? comment("rollback") : step, place.on);
    case "sandbox":
      if (
        isOneOf(step, "rollback", "abandon", "adopt", "unlock", "unlock --force", "lock --next", "apply --break-glass")
      )
        return undefined;
      return plans || applies ? comment(place.down ? "sandbox --destroy" : "sandbox") : step;
    case "teardown":
      if (isOneOf(step, "rollback", "abandon", "adopt", "apply --break-glass") || step.kind === "open-pull-and-adopt")
        return undefined;
      return plans || applies ? comment("sandbox --destroy", { on: place.pull }) : onIssue(step);
    case "leftovers":
      if (step.kind === "merge" || step.kind === "reopen") return { pull: place.pull, ...step };
      if (step.kind === "approve-by-id") return step;
      return plans || applies || isOneOf(step, "abandon", "apply --break-glass") ? undefined : onIssue(step);
    case "lock-record":
      if (step.kind === "comment") return isElsewhere(step) ? step : { ...step, on: place.pull ?? "the issue" };
      if (step.kind === "merge" && place.pull) return { kind: "merge", pull: place.pull };
      return onIssue(step);
    case "train":
      return applies ? byId : onIssue(step);
    case "branch":
    case "drift":
    case "run":
      if (place.kind !== "branch" && isOneOf(step, "rollback", "destroy", "abandon")) return undefined;
      if (step.kind === "push")
        return openPull([step.edit ? `in which you ${step.edit}` : "with a fix", step.note].filter(Boolean).join(", "));
      return applies ? byId : onIssue(step);
  }
}

/** No issue has a pull request to act on. */
function onIssue(step: Step): Step | undefined {
  if (step.kind === "comment" && isOneOf(step, "adopt"))
    return { kind: "open-pull-and-adopt", stacks: step.words ?? [] };
  if (isOneOf(step, "lock --next", "queue", "sandbox", "sandbox --destroy")) return undefined;
  if (step.kind === "merge" || step.kind === "reopen") return step.pull ? step : undefined;
  return ["push", "retarget", "mark-ready"].includes(step.kind) ? undefined : step;
}

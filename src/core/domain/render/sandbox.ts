import { comment } from "../advice.js";
import type { StackView } from "../ledger/view.js";
import type { Failure } from "../plan/results.js";
import { fitProblem, type Place } from "../rules/place.js";
import { typed } from "../text/advice.js";
import { code, fitBytes, fullestDraft, table, text } from "../text/markdown.js";
import { moment, problemProse, prose, shortCommit } from "../text/prose.js";
import { renderFailure } from "./comment.js";
import { explainStatus } from "./stack-status.js";

export interface SandboxPage extends Pick<StackView, "record" | "status"> {
  head: string;
  expires: number;
  outputs?: [name: string, value: string][];
  failure?: Failure;
  denials?: string[];
  /** One of this copy's applies left no result. */
  wasInterrupted?: boolean;
}

const CHECK_FIRST = "Nothing tries again by itself. Check the log for objects that the state may lack.";
const MAY_REMAIN =
  "One of its applies was interrupted, and objects that its state lacked would still exist. Check that apply's log for them.";

export function renderSandbox({
  record,
  status,
  head,
  expires,
  outputs = [],
  failure,
  denials = [],
  wasInterrupted,
}: SandboxPage): string {
  const heading = (state: string) => `### The sandbox ${text(record.name)} ${state}`;
  const down = record.presence === "deleted";
  const place: Place = { kind: "sandbox", down };
  if (status.kind !== "applied" && status.kind !== "unchanged") {
    const why = failure
      ? renderFailure(record.name, fitProblem(failure, place), 20_000)
      : prose([explainStatus(status, [record.name], place).cause, ...denials].join(" "));
    const next = {
      cause: status.kind === "interrupted" ? CHECK_FIRST : down ? "The sweep tries again." : "A push tries again.",
      remedy: comment(down ? "sandbox --destroy" : "sandbox", { note: "to try again now" }),
    };
    return [heading(down ? "could not be destroyed" : "could not be brought up to date"), why, problemProse(next)].join(
      "\n\n",
    );
  }
  if (down) return [heading("is destroyed"), ...(wasInterrupted ? [MAY_REMAIN] : [])].join("\n\n");

  const rows = outputs.map(([name, value]) => [code(name), code(fitBytes(value, 1000))]);
  const life = `It runs ${code(shortCommit(head))}, and follows each push. It is destroyed when this pull request closes, or after ${moment(expires)} unless ${typed("sandbox")} renews it.`;
  const draft = (count: number) =>
    [heading("is up"), count > 0 && table(["Output", "Value"], rows.slice(0, count)), life]
      .filter(Boolean)
      .join("\n\n");
  return fullestDraft(rows.length, 60_000, draft) ?? "";
}

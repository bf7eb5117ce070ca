import { explain, renderProblems } from "../../domain/render/refusals.js";
import { gateName } from "../../domain/rules/gate.js";
import { ignored, type Done, type Outcome, type Refused } from "../../domain/rules/outcome.js";
import type { Actionable } from "../../domain/rules/request.js";
import { sentence } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { GitHub, Runner, Services } from "../ports.js";
import { answer, threadOf } from "../sync/answer.js";
import { route } from "./route.js";
import { routeSplit, type Step } from "./split-route.js";

/** Carries a request out, and makes sure that whoever sent it hears of any refusal or error. */
export async function serve(
  basics: Runner & GitHub,
  connect: () => Promise<Services>,
  step: Step,
  request: Actionable,
): Promise<Done> {
  try {
    const s = await connect();
    const outcome = await carryOut(s, step, request).catch((error: unknown) => {
      // Only the flows know the secrets that they have met on the way.
      if (error instanceof Error) error.message = s.secrets.scrubber.scrub(error.message);
      throw error;
    });
    if ("refusals" in outcome) return await refuse(basics, request, outcome);
    if (outcome.reply) await answer(basics, request, outcome.reply);
    return { ...outcome, page: outcome.page ?? outcome.reply };
  } catch (error) {
    await tellOfError(basics, request, error);
    throw error;
  }
}

async function carryOut(s: Services, step: Step, request: Actionable): Promise<Outcome> {
  if (!s.rules.enabled) return ignored("The configuration has `enabled: false`.");
  if ("split" in request && request.split) return routeSplit(s, step, request, request.split);
  if (step !== "plan-only" && step !== "report") return route(s, step, request);
  throw new UserError(
    "`publish: false` and `actions/report` work only in split jobs.",
    "Give `lock-acquire` the `request` of `actions/discover`, and this step the `request` of `lock-acquire`.",
  );
}

async function refuse(s: Runner & GitHub, request: Actionable, { refusals, page, shown }: Refused): Promise<Done> {
  const problems = refusals.map(explain);
  const summary = problems.map(sentence).join("\n");
  const only = refusals.length === 1 ? refusals[0]?.kind : undefined;
  if (only === "superseded") return { result: "superseded", summary };

  if (only === "busy" && threadOf(request) === undefined) return { result: "waiting", summary };

  const reply = renderProblems(only === "waiting" ? "Queued" : "Refused", problems, s.runUrl(s.job.run));
  if (!shown) await answer(s, request, reply);
  return { result: only === "waiting" ? "waiting" : "refused", summary, page: shown ? page : reply };
}

/** As far as the token allows: the error may well be that it does not. The job's log has it in any case. */
async function tellOfError(s: Runner & GitHub, request: Actionable, error: unknown): Promise<void> {
  // Without the configuration, nobody knows whether another word was meant as a trigger.
  if (request.kind === "command" && request.trigger !== "planlock" && !(error instanceof UserError)) return;
  const problem =
    error instanceof UserError
      ? { cause: s.scrubber.scrub(error.message), remedy: error.remedy }
      : { cause: "planlock stopped at an unexpected error.", remedy: "See the log, and run the job again." };
  const url = s.runUrl(s.job.run);

  const shutGate = async (head: string, baseRef: string) => {
    const defaultBranch = await s.repository.defaultBranch();
    await s.checks.setGate({
      name: gateName(baseRef, defaultBranch),
      commit: head,
      state: "error",
      description: problem.cause.replaceAll("`", ""),
      url,
    });
  };
  await Promise.allSettled([
    answer(s, request, renderProblems("planlock could not finish", [problem], url)),
    request.kind === "change" && s.pulls.get(request.pull).then(({ head, baseRef }) => shutGate(head, baseRef)),
    request.kind === "merge-group" && shutGate(request.head, request.branch),
  ]);
}

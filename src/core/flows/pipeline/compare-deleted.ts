// A stack is deleted only if no living stack opens its state. Where the code does not say, both are opened.
import { comment, either } from "../../domain/advice.js";
import { NO_FINDINGS, type Findings, type Opening } from "../../domain/ledger/openings.js";
import type { StackRecord } from "../../domain/ledger/stack-record.js";
import { keysByRoute, standingOf } from "../../domain/ledger/state-keys.js";
import type { Ledger } from "../../domain/ledger/state.js";
import type { Failure } from "../../domain/plan/results.js";
import type { StackAtCommit } from "../../domain/stacks/at-commit.js";
import { isGuessed } from "../../domain/stacks/route.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { quote } from "../../domain/text/quoting.js";
import type { SessionPorts } from "../engine/stack-session.js";
import type { Ports } from "../ports.js";
import { openStacks, type OpenedStack } from "../stack-plan/open-stacks.js";
import { withOpenings } from "./findings.js";
import type { ResolvedChange } from "./resolved.js";

export interface Comparison {
  findings: Findings;
  /** The names of the stacks whose state no living stack opens. */
  alone: Set<string>;
  /** By name, why a stack could not be compared. */
  failures: Map<string, Failure>;
}

/** `planned` are the openings of this job's plans, which spare it some `init`s. */
export async function compareDeleted(
  s: SessionPorts & Ports<"cancel" | "jobScope" | "ledger" | "scrubber">,
  change: ResolvedChange,
  deleted: (StackAtCommit & { unsure?: boolean; mayShare?: string[] })[],
  planned: Opening[],
): Promise<Comparison> {
  const living = change.living.map(({ stack }) => stack.route);
  const failures = new Map<string, Failure>();
  const isRead = ({ stack, unsure }: (typeof deleted)[number]) => !unsure && !isGuessed(stack.route);
  if (deleted.every((each) => isRead(each) && !living.some(isGuessed)))
    return { findings: NO_FINDINGS, alone: new Set(deleted.map(({ stack }) => stack.name)), failures };

  const ledger = await s.ledger.current();
  const opened: OpenedStack[] = [];
  const openings = () => opened.flatMap(({ opening }) => opening ?? []);
  const known = () => withOpenings(ledger, change.holder, [...planned, ...openings()]);
  const open = async (stacks: StackAtCommit[], blocks: (failed: Stack) => StackAtCommit[]) => {
    const results = await openStacks(s, stacks);
    opened.push(...results);
    for (const { stack: failed, failure } of results)
      for (const { stack } of blocks(failed)) if (failure) failures.set(stack.name, explain(stack, failed, failure));
  };

  const isVagueAtFirst = vagueIn(known());
  const anyVague = change.living.some(({ stack }) => isVagueAtFirst(stack) === "lineage");
  const own = deleted.filter(
    ({ stack, mayShare }) => (living.length > 0 || mayShare) && (anyVague || isVagueAtFirst(stack)),
  );
  await open(own, (failed) => own.filter(({ stack }) => stack === failed));

  // The likeliest heirs go first, and the search ends when one is found.
  const rounds = [
    (rival: Stack, stack: Stack) => rival.dir === stack.dir,
    (rival: Stack) => change.stacks.has(rival.name),
    () => true,
  ];
  for (const isInRound of rounds) {
    const now = known();
    const [standing, isVague] = [standingOf(now, living), vagueIn(now)];
    const left = deleted.filter(({ stack }) => !failures.has(stack.name) && standing(stack.route) !== "shared");
    const seekersOf = (rival: Stack) =>
      left.filter(
        ({ stack }) =>
          isInRound(rival, stack) &&
          (isVague(rival) === "unopened" || isVague(stack) === "lineage") &&
          // Another environment's job may have other variables, and opens its stacks by itself.
          (!s.jobScope || rival.githubEnvironment === stack.githubEnvironment),
      );
    const tried = new Set(opened.map(({ stack }) => stack.route));
    await open(
      change.living.filter(({ stack }) => !tried.has(stack.route) && seekersOf(stack).length > 0),
      seekersOf,
    );
  }

  const standing = standingOf(known(), living);
  for (const { stack } of deleted) if (standing(stack.route) === "shared") failures.delete(stack.name);
  const compared = deleted.map(({ stack }) => stack).filter(({ name }) => !failures.has(name));
  return {
    findings: { openings: openings(), compared: compared.map(({ name }) => name), living },
    alone: new Set(compared.flatMap(({ name, route }) => (standing(route) === "alone" ? name : []))),
    failures,
  };
}

/** Whether the ledger does not know a stack's state at all, or knows it by its lineage alone. */
function vagueIn(ledger: Ledger): (stack: Stack) => "unopened" | "lineage" | undefined {
  const keyOf = keysByRoute(ledger);
  return ({ route }) => {
    const key = keyOf(route);
    if (key === undefined) return "unopened";
    return isGuessed(route) && ledger.states[key]?.identity === undefined ? "lineage" : undefined;
  };
}

const explain = ({ name }: Stack, failed: Stack, { cause, output }: Failure): Failure => ({
  cause: `It is not known whether another stack uses the state of ${quote(name)}, since ${quote(failed.name)} could not be opened. ${cause}`,
  remedy: either(
    comment("plan", { note: "to try again" }),
    comment("abandon", { words: [name], note: "to leave that state as it is" }),
  ),
  output,
});

/** With split jobs: the stacks that must be opened for a deleted one, and that its own job may not be able to open. */
export function toOpenElsewhere({ living, stacks }: ResolvedChange, awaited: StackRecord[]): StackAtCommit[] {
  const unsure = awaited.flatMap(({ name, unsure }) => (unsure ? (stacks.get(name) ?? []) : []));
  const environments = [...new Set(unsure.map(({ stack }) => stack.githubEnvironment))];
  const planned = new Set(awaited.map(({ name }) => name));
  return living.filter(
    ({ stack: { name, unopened, githubEnvironment } }) =>
      unopened && !planned.has(name) && environments.some((other) => other !== githubEnvironment),
  );
}

import { comment, either } from "../../../domain/advice.js";
import { inApplyOrder, inputsByKey } from "../../../domain/ledger/affected-stacks.js";
import { ofKind, RunSpec } from "../../../domain/ledger/change.js";
import type { Holder } from "../../../domain/ledger/holder.js";
import { dirtyLocksOf, isDirty } from "../../../domain/ledger/locks.js";
import { Refusal } from "../../../domain/ledger/refusal.js";
import { isParked } from "../../../domain/ledger/runs.js";
import { leavesBranch } from "../../../domain/ledger/scope-branches.js";
import { otherScopes } from "../../../domain/ledger/seats.js";
import { underStateKeys } from "../../../domain/ledger/state-keys.js";
import { ABSENT, Ledger, UNKNOWN_INPUTS } from "../../../domain/ledger/state.js";
import { explainParkedUpstream } from "../../../domain/render/runs.js";
import { environmentsBehind } from "../../../domain/rules/drift-apply.js";
import { refused, refusedFor, type Refused } from "../../../domain/rules/outcome.js";
import {
  givenUpBy,
  mayBringNewCode,
  obstaclesToParking,
  upstreamsDown,
  type ParkingFacts,
} from "../../../domain/rules/parking.js";
import { livingIn, type StackAtCommit } from "../../../domain/stacks/at-commit.js";
import { readersOf } from "../../../domain/stacks/outside-links.js";
import { earlierThan } from "../../../domain/stacks/promotion.js";
import type { Stack } from "../../../domain/stacks/stack.js";
import { names, quote } from "../../../domain/text/quoting.js";
import { resolveUnattended, type ResolvedChange } from "../../pipeline/resolved.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import type { Discovered } from "../../stacks/discover.js";
import { refsOf, treeAt } from "../../stacks/layouts.js";
import { findStacksOf } from "../../stacks/other-scopes.js";
import { scopesByState } from "../../stacks/others-states.js";
import { authorsOfNewCode, codeSinceMatch, type NewCode } from "../drift/new-code.js";
import type { Deployed } from "../drift/plans.js";

export type ResolvedRun = ResolvedChange<"run">;

export type RunPorts = LayoutPorts & Ports<"defaultBranch" | "pulls" | "repository">;

/** A run's unfinished stacks at their branch's tip, or at the commit that a schedule restores. Refused if the run cannot go on. */
export async function resolveRun(
  s: RunPorts,
  deployed: Deployed,
  holder: Holder,
  asked: RunSpec,
): Promise<ResolvedRun | Refused> {
  const { branch } = deployed;
  const ledger = await s.ledger.current();
  const { done = [] } = ofKind(ledger.changes[holder], "run") ?? {};
  const spec = { ...asked, stacks: asked.stacks.filter((name) => !done.includes(name)) };
  const refs = refsOf(s, branch);
  if (spec.commit !== undefined && !(await s.workspace.fetchCommits(spec.commit))) return lostCommit(spec.stacks);
  const tree = spec.commit === undefined ? deployed.tree : await treeAt(s, spec.commit, refs);
  const all = tree.layout.stacks;
  const chosen = all.filter(({ name }) => spec.stacks.includes(name));
  const missing = [
    ...spec.stacks.filter((name) => !chosen.some((stack) => stack.name === name)),
    ...dirtyLocksOf(ledger, holder).flatMap(([key, { stack }]) =>
      chosen.some(({ lockKey }) => lockKey === key) ? [] : stack,
    ),
  ];
  if (missing.length > 0) return movedAway(ledger, holder, branch, [...new Set(missing)]);

  // Part of a parked stack would be neither parked nor up.
  const partial = spec.options?.target && chosen.find(({ lockKey }) => isParked(ledger, lockKey));
  if (partial) return refused({ kind: "parked", stack: partial.name });

  const around = spec.destroy && { ...(await parkingFacts(s, deployed)), holder };
  const givenUp = around ? givenUpBy(around, chosen).map(({ name }) => name) : [];
  if (givenUp.length > 0)
    return resolveRun(s, deployed, holder, {
      ...asked,
      stacks: asked.stacks.filter((name) => !givenUp.includes(name)),
      leftUp: [...(asked.leftUp ?? []), ...givenUp],
    });
  const unparkable = around ? obstaclesToParking(around, chosen, spec.scheduled) : [];
  if (unparkable.length > 0) return refused(...unparkable);

  const down = spec.destroy || spec.scheduled ? [] : await parkedUpstreamOf(s, deployed, chosen);
  if (down.length > 0) return refusedFor(explainParkedUpstream(down, spec.stacks));
  const newCode = await newCodeOf(s, deployed, holder, spec);
  const behind = [...newCode.values()].flatMap(({ stack }) => promotionRefusal(ledger, stack, all, spec.stacks) ?? []);
  if (behind.length > 0) return refused(...behind);

  const stacks = new Map(
    chosen.map((each): [string, StackAtCommit] => {
      // An environment that has run this code need not wait for the earlier ones.
      const stack = newCode.get(each.name)?.stack ?? { ...each, promotedFrom: [], promotionUnmatched: undefined };
      return [stack.name, { stack, tree, deleted: spec.destroy === true }];
    }),
  );
  const subject = { ...refs, holder, head: tree.commit, base: tree.commit };
  const sharers = await scopesByState(s, tree.commit, subject);
  for (const { lockKey, name } of chosen) {
    const [scope] = sharers.get(lockKey) ?? [];
    if (scope) return refused({ kind: "contested", scope, stack: name, isKept: true });
  }

  // A run has one job, which can open no stack of another GitHub environment.
  const environments = new Set(chosen.map(({ githubEnvironment }) => githubEnvironment));
  const living = livingIn(tree).filter(
    ({ stack }) => !stacks.get(stack.name)?.deleted && (!stack.unopened || environments.has(stack.githubEnvironment)),
  );
  const after = living.map(({ stack }) => stacks.get(stack.name)?.stack ?? stack);
  // The run's own code is its branch's, so whatever it applies in full leaves the stack clean.
  const cleanAt = spec.destroy
    ? () => [ABSENT]
    : spec.options?.target
      ? () => [UNKNOWN_INPUTS]
      : inputsByKey([tree.layout]);
  const found: Discovered = {
    ...{ ...subject, tree, stacks, living, affected: inApplyOrder(stacks, all, after, cleanAt) },
    // No file has changed, so a rule that asks for code owners gets those of the whole stack.
    changedIn: (name) => [...(tree.layout.files.get(name) ?? [])],
  };
  const authors = spec.by === undefined ? [] : [spec.by];
  for (const code of newCode.values()) authors.push(...(await authorsOfNewCode(s, branch, code)));
  const change = await resolveUnattended(s, found, {
    kind: "run",
    spec: asked,
    authors: [...new Set(authors)],
  } as const);
  return { ...change, pusherUnknown: [...newCode.values()].some(({ lagging }) => lagging) };
}

async function parkedUpstreamOf(
  s: Ports<"defaultCommit" | "inputs" | "ledger" | "rules" | "workspace">,
  deployed: Deployed,
  chosen: Stack[],
): Promise<string[]> {
  if (!Object.values(deployed.ledger.states).some(({ parked }) => parked)) return [];
  const facts = await parkingFacts(s, deployed);
  return [...new Set(chosen.flatMap((stack) => upstreamsDown(facts, chosen, stack)))];
}

/** By stack name, the code that the run would apply for the first time. It is held to the rules of any other change. */
async function newCodeOf(
  s: LayoutPorts & Ports<"defaultBranch" | "repository">,
  deployed: Deployed,
  holder: Holder,
  spec: RunSpec,
): Promise<Map<string, NewCode>> {
  const records = (await s.ledger.current()).changes[holder]?.stacks ?? [];
  const found = new Map<string, NewCode>();
  for (const target of deployed.targets.filter(({ stack }) => spec.stacks.includes(stack.name))) {
    const { plan } = records.find(({ name }) => name === target.stack.name) ?? {};
    if (mayBringNewCode(target.code, spec, plan?.counts))
      found.set(target.stack.name, await codeSinceMatch(s, { deployed, target }));
  }
  return found;
}

function promotionRefusal(ledger: Ledger, stack: Stack, all: Stack[], inRun: string[]): Refusal | undefined {
  const earlier = earlierThan(stack, new Map(all.map((each) => [each.name, each])));
  const behind = environmentsBehind(
    ledger,
    earlier.flatMap(({ name, lockKey: key, inputs }) => (inRun.includes(name) ? [] : { name, key, inputs })),
  );
  if (behind.length === 0) return undefined;
  const cause = `This run would give ${quote(stack.name)} code that ${names(behind)} is not known to have.`;
  return {
    kind: "problem",
    problem: { cause, remedy: comment("run", { words: [...behind, ...inRun], note: "to take them in order" }) },
  };
}

/** What decides whether the branch's stacks can be parked. */
export async function parkingFacts(
  s: Ports<"defaultCommit" | "inputs" | "ledger" | "rules" | "workspace">,
  { branch, tree }: Deployed,
): Promise<ParkingFacts> {
  const ledger = await s.ledger.current();
  const [readersElsewhere, parkedElsewhere] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const scope of otherScopes(ledger).filter((each) => each.deployed && !leavesBranch(ledger, each, branch))) {
    const layout = underStateKeys(await findStacksOf(s, scope, tree.commit, refsOf(s, branch)), ledger);
    const isUp = (name: string) =>
      layout.stacks.some((stack) => stack.name === name && !isParked(ledger, stack.lockKey));
    for (const { stack, of } of readersOf([...tree.layout.links.values()], layout).filter((reader) =>
      isUp(reader.stack),
    ))
      for (const name of of) readersElsewhere.set(name, [...(readersElsewhere.get(name) ?? []), stack]);
    for (const { stack, of } of readersOf(
      [...layout.links.values()].filter(({ name }) => !isUp(name)),
      tree.layout,
    ))
      parkedElsewhere.set(stack, [...(parkedElsewhere.get(stack) ?? []), ...of]);
  }
  return { ledger, stacks: tree.layout.stacks, readersElsewhere, parkedElsewhere };
}

const lostCommit = (stacks: string[]): Refused =>
  refusedFor({
    cause: `A force push has dropped the commit at which ${names(stacks)} was parked, so no schedule restores it.`,
    remedy: comment("run", { words: stacks, note: "to restore it from the branch" }),
  });

const movedAway = (ledger: Ledger, holder: Holder, branch: string, stacks: string[]): Refused =>
  refusedFor({
    cause: `${quote(branch)} no longer has ${names(stacks)} as the run found it.`,
    remedy: isDirty(ledger, holder)
      ? either({ kind: "open-pull-and-adopt", stacks }, comment("unlock --force"))
      : "Start another run for the stacks that it has now.",
  });

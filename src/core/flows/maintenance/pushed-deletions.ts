// The drift check finds what a direct push has changed, but only in the stacks that are left. The sweep finds the others.
import { changedPaths } from "../../adapters/git/trees.js";
import { CONFIG_PATHS } from "../../domain/config/parse.js";
import { renderPushedDeletion } from "../../domain/render/outbox.js";
import type { BranchMove } from "../../domain/rules/arrivals.js";
import { affectedStacks } from "../../domain/stacks/affected.js";
import type { LayoutAtCommit } from "../../domain/stacks/at-commit.js";
import { isInfrastructure } from "../../domain/stacks/file-kinds.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { commitBefore, LOOKS_BACK } from "../stacks/force-pushes.js";
import { baseTreeAt, refsOf } from "../stacks/layouts.js";
import { lastReadableTree } from "../stacks/stand-in.js";
import { declaredAt } from "../stacks/workflow-files.js";

type DeletionPorts = LayoutPorts & Ports<"defaultBranch" | "runs">;

/** Opens one issue for each direct push that deleted a stack which the branch still lacks. */
export async function reportPushedDeletions(
  s: DeletionPorts & Ports<"issues" | "now" | "pulls" | "repository">,
  branch: string,
): Promise<void> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined || s.rules.unreadable) return;
  for (const push of await readablePushes(s, branch)) {
    const stacks = await deletedBy(s, branch, push, tip);
    const marker = `pushed-${push.after}`;
    if (stacks.length > 0 && !(await s.issues.find(marker)))
      await s.issues.keep(marker, renderPushedDeletion(branch, push, stacks));
  }
}

/** A push, and the commit that it is compared with. */
type Push = BranchMove & { from: string };

/** A force push may have lost the commits that it replaced. It then answers for the pushes that made them too. */
async function readablePushes(s: Ports<"now" | "pulls" | "repository" | "workspace">, branch: string): Promise<Push[]> {
  const { workspace } = s;
  const pushes: Push[] = [];
  let beforeLost: string | undefined;
  for (const push of await s.repository.directPushesSince(branch, s.now() - LOOKS_BACK)) {
    if (push.before === undefined) continue;
    const from = (await commitBefore(s, branch, push)) ?? beforeLost;
    const isKept = await workspace.fetchCommits(push.after);
    beforeLost = isKept ? undefined : from;
    if (isKept) pushes.push({ ...push, from: from ?? (await workspace.parentOf(push.after)) });
  }
  return pushes;
}

async function deletedBy(s: DeletionPorts, branch: string, push: Push, tip: string): Promise<string[]> {
  const { from } = push;
  if (!(await changedPaths(s.workspace.git, from, push.after)).some(mayShapeStacks)) return [];

  const refs = refsOf(s, branch);
  const [before, after] = [await lastReadableTree(s, refs, from), await baseTreeAt(s, push.after, refs)];
  // The repair of a broken configuration answers for what went missing meanwhile.
  if (!before || after.layout.config.unreadable) return [];
  const modeAt = ({ layout }: LayoutAtCommit) => (branch === s.defaultBranch ? layout.config : s.rules).mode;
  // In this mode the branch's own run reports them.
  if ([before, after].map(modeAt).includes("after-merge") && !(await isPassedOver(s, branch, push))) return [];

  const deleted = goneBetween(before, after);
  if (deleted.length === 0) return [];
  // What happened before planlock came is not its business.
  if ((await declaredAt(s, from)).length === 0 && (await declaredAt(s, tip)).length > 0) return [];
  const stillGone = goneBetween(before, await baseTreeAt(s, tip, refs));
  return deleted.filter((name) => stillGone.includes(name));
}

/** Whether a faster run has made the ledger follow the branch only from after the push. */
async function isPassedOver(s: Ports<"ledger" | "workspace">, branch: string, { after }: Push): Promise<boolean> {
  const first = (await s.ledger.current()).branches[branch]?.first;
  return first !== undefined && (await s.workspace.fetchCommits(first)) && s.workspace.contains(first, after);
}

/** A JSON file may list a directory's variants. */
const mayShapeStacks = (path: string): boolean =>
  isInfrastructure(path) || CONFIG_PATHS.includes(path) || path.endsWith(".json");

const goneBetween = (before: LayoutAtCommit, after: LayoutAtCommit): string[] =>
  affectedStacks(before.layout, after.layout, []).stacks.flatMap(({ stack, deleted }) => (deleted ? stack.name : []));

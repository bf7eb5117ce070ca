import type { Pull, StackRecord } from "../../domain/ledger/change.js";
import type { Layout } from "../../domain/stacks/stack.js";
import type { Services } from "../ports.js";
import { treeOf, type Subject } from "./discover.js";

/**
 * What counts for a stack can change between a pull request's last survey and its merge: planlock is upgraded, or the
 * pull request's own `ignore` takes effect. The same files then have another digest. These are the entries whose
 * recorded digest stands for just the files that were merged.
 */
export async function recordedAsMerged(
  s: Services,
  known: Pull,
  subject: Omit<Subject, "base">,
  atMerge: Layout,
): Promise<StackRecord[]> {
  if (known.state !== "open" || known.head !== subject.head || known.problem) return [];
  const inputsIn = ({ stacks }: Layout, { name, key }: StackRecord) =>
    stacks.find((stack) => stack.name === name && stack.lockKey === key)?.inputs;
  const differing = known.stacks.filter((entry) => ![undefined, entry.inputs].includes(inputsIn(atMerge, entry)));
  const surveyed = differing.length > 0 ? await treeOf(s, known, subject) : undefined;
  return differing.filter((entry) => surveyed && inputsIn(surveyed.layout, entry) === inputsIn(atMerge, entry));
}

import type { PullRequestChange } from "../../domain/ledger/change.js";
import type { StackRecord } from "../../domain/ledger/stack-record.js";
import type { Layout } from "../../domain/stacks/stack.js";
import type { LayoutPorts } from "../ports.js";
import { mergedTreeOf, type Refs } from "./layouts.js";

/**
 * The files that count for a stack can change between a pull request's last discovery and its merge: planlock is
 * upgraded, or the pull request's own `ignore` takes effect. The same files then have another digest. These are the
 * stacks whose recorded digest stands for just the files that were merged.
 */
export async function recordedAsMerged(
  s: LayoutPorts,
  known: PullRequestChange,
  subject: Refs & { head: string },
  atMerge: Layout,
): Promise<StackRecord[]> {
  if (known.state !== "open" || known.head !== subject.head || known.problem) return [];
  const inputsIn = ({ stacks }: Layout, { name, key }: StackRecord) =>
    stacks.find((stack) => stack.name === name && stack.lockKey === key)?.inputs;
  // A stack that the pull request has come to ignore has no digest at all.
  const isIgnored = ({ name, presence }: StackRecord) => presence === "present" && !atMerge.files.has(name);
  const differing = known.stacks.filter(
    (record) => isIgnored(record) || ![undefined, record.inputs].includes(inputsIn(atMerge, record)),
  );
  const discovered = differing.length > 0 ? await mergedTreeOf(s, known, subject) : undefined;
  return differing.filter((record) => discovered && inputsIn(discovered.layout, record) === inputsIn(atMerge, record));
}

import { inspectTree } from "../../adapters/git/snapshot.js";
import { diagnosticsIn, type Annotation } from "../../domain/plan/annotations.js";
import type { StackResult } from "../../domain/plan/results.js";
import { placeOf } from "../../domain/plan/source-lines.js";
import { Code } from "../../domain/stacks/code.js";
import type { Stack } from "../../domain/stacks/stack.js";
import type { Ports } from "../ports.js";
import type { ResolvedChange } from "./resolved.js";

const MOST_PER_STACK = 50;
const FATES: Record<string, string | undefined> = { delete: "destroyed", replace: "replaced" };

type Remark = Omit<Annotation, "path" | "line"> & { address: string };

function remarksOn({ name }: Stack, { report, policy }: StackResult): Remark[] {
  const changes = report?.summary.changes ?? [];
  const fromPolicy = (messages: string[] = [], level: Remark["level"], title: string) =>
    messages.flatMap((message) => {
      const named = changes.filter(({ address }) => message.includes(address)).map(({ address }) => address);
      const [address] = named.sort((a, b) => b.length - a.length);
      return address ? { address, level, title, message } : [];
    });
  const dangers = changes.flatMap(({ address, action }): Remark[] => {
    const fate = FATES[action];
    return fate
      ? [{ address, level: "warning", title: `Will be ${fate}`, message: `${address} in ${name} will be ${fate}.` }]
      : [];
  });
  return [
    ...fromPolicy(policy?.denials, "failure", "Denied by policy"),
    ...dangers,
    ...fromPolicy(policy?.warnings, "warning", "Policy warning"),
  ].slice(0, MOST_PER_STACK);
}

/** Annotates the source lines of errors, policy failures and changes that cannot be undone. */
export async function annotate(
  s: Ports<"workspace">,
  { head, base }: ResolvedChange,
  planned: { stack: Stack; result: StackResult }[],
): Promise<void> {
  let left = planned.flatMap(({ stack, result }) => {
    if (!stack.engine.terragrunt) result.annotations.push(...diagnosticsIn(result.failure?.output ?? "", stack.dir));
    return remarksOn(stack, result).map((remark) => ({ remark, stack, result }));
  });
  // A block that the pull request removes is marked where the base had it.
  for (const commit of [head, base]) {
    if (left.length === 0) return;
    const places = await inspectTree(s.workspace.git, commit, (tree) => {
      const code = new Code(tree);
      return left.map(({ stack, remark }) => placeOf(code, stack.dir, remark.address));
    });
    left = left.filter(({ remark: { address: _, ...remark }, result }, index) => {
      const place = places[index];
      if (place) result.annotations.push({ ...place, ...remark });
      return !place;
    });
  }
}

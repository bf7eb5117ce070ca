import { either, inOrder, REPEAT, waitFor } from "../../../domain/advice.js";
import { inApplyOrder } from "../../../domain/ledger/affected-stacks.js";
import type { Found } from "../../../domain/ledger/drift-state.js";
import { environmentsBehind } from "../../../domain/rules/drift-apply.js";
import { refused, refusedFor, type Refused } from "../../../domain/rules/outcome.js";
import { noteRules } from "../../../domain/rules/stack-rules.js";
import { earlierThan } from "../../../domain/stacks/promotion.js";
import { names, quote } from "../../../domain/text/quoting.js";
import type { ResolvedChange } from "../../pipeline/resolved.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import { refsOf } from "../../stacks/layouts.js";
import { authorsOfNewCode, newCodeIn } from "./new-code.js";
import type { OnIssue } from "./recheck.js";

/** The change that applies a drift issue's plan: the issue's stack, at its branch's tip. */
export async function resolveDrift(
  s: LayoutPorts & Ports<"artifacts" | "defaultBranch" | "pulls" | "repository">,
  on: OnIssue,
  found: Found,
  breakGlass: boolean,
): Promise<ResolvedChange<"drift"> | Refused> {
  const { deployed, target } = on;
  const { holder, inputs, tree } = target;
  const code = await newCodeIn(s, on, found);
  const stack = code?.stack ?? { ...target.stack, promotionUnmatched: undefined };

  const earlier = code ? earlierThan(stack, new Map(tree.layout.stacks.map((each) => [each.name, each]))) : [];
  const behind = environmentsBehind(
    deployed.ledger,
    earlier.flatMap(({ name, lockKey: key, inputs }) => (name === stack.name ? [] : { name, key, inputs })),
  );
  if (behind.length > 0) {
    return refusedFor({
      cause: `This plan would give ${quote(stack.name)} code that ${names(behind)} is not known to have.`,
      remedy: inOrder(either("Apply it there first", waitFor("a drift check to show that it is up to date")), REPEAT),
    });
  }
  if (code?.lagging && !breakGlass) return refused({ kind: "pusher-unknown", stacks: [stack.name] });

  const stacks = new Map([[stack.name, { ...target, stack }]]);
  const affected = inApplyOrder(stacks, tree.layout.stacks, tree.layout.stacks, () => [inputs]);
  noteRules(s.rules, affected, stacks);
  return {
    ...{ ...refsOf(s, deployed.branch), holder, head: tree.commit, base: tree.commit, version: 0, tree, stacks },
    affected,
    living: deployed.targets,
    // No file has changed, so a rule that asks for code owners gets those of the whole stack.
    changedIn: () => [...(tree.layout.files.get(stack.name) ?? [])],
    details: { kind: "drift", authors: code ? await authorsOfNewCode(s, deployed.branch, code) : [] },
  };
}

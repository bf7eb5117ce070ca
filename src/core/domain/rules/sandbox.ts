import { isSettled } from "../ledger/stack-status.js";
import type { ChangeView } from "../ledger/view.js";
import { refused, type Refused } from "./outcome.js";

export interface SandboxAsk {
  /** The stacks that have copies already. */
  kept: string[];
  /** The stacks that a person asks for. Absent on a wake-up, which only brings the copies up to date. */
  asked?: string[];
  /** The stacks that the default branch lets a sandbox copy. */
  allowed: string[];
}

/** The stacks to copy. A sandbox is applied unreviewed, so it keeps no copy that the rules have stopped allowing. */
export function stacksToCopy({ kept, asked, allowed }: SandboxAsk): { kind: "copy"; stacks: string[] } | Refused {
  const forbidden = asked?.filter((name) => !allowed.includes(name)) ?? [];
  if (forbidden.length > 0 || (asked?.length === 0 && kept.length === 0))
    return refused({ kind: "no-sandbox", stacks: forbidden });
  return { kind: "copy", stacks: [...new Set([...kept, ...(asked ?? [])])].filter((name) => allowed.includes(name)) };
}

/** Whether this is a sandbox whose issue can close, although the copies that are in use live on. */
export const hasNothingToDestroy = (view: ChangeView): boolean =>
  view.kind === "sandbox" &&
  !view.outstanding?.length &&
  view.stacks.every(({ record, status }) => record.presence === "present" || isSettled(status));

import type { Holding } from "../ledger/lock-records.js";
import { typed } from "../text/advice.js";
import { code, fullestDraft } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { nameOf } from "./holder-name.js";

export function lockTitle({ holder, stacks, freeze, freezes, unsaved }: Holding): string {
  const names = Object.values(stacks).join(", ");
  if (freeze) return `${freeze.by} has frozen all applies`;
  if (freezes)
    return `Applies are frozen for ${freezes.flatMap((each) => Object.values(each.stacks ?? {})).join(", ")}`;
  return unsaved
    ? `An unsaved state blocks ${names}`
    : `${nameOf(holder).replaceAll("`", "")} holds the lock on ${names}`;
}

export function lockBody({ holder, stacks, freeze, freezes, unsaved }: Holding): string {
  if (freeze ?? freezes ?? unsaved)
    return prose(
      `${typed("status")} has the details. This issue closes when the block is lifted, and closing it by hand lifts nothing.`,
    );
  const all = Object.values(stacks);
  const draft = (listed: number) =>
    [
      prose(`Only ${nameOf(holder)} may apply these stacks:`),
      [...all.slice(0, listed).map(code), ...(listed < all.length ? [`${all.length - listed} more`] : [])]
        .map((line) => `- ${line}`)
        .join("\n"),
      "This issue closes when the lock is released. Closing it by hand asks for an `unlock`, which planlock's next run carries out.",
    ].join("\n\n");
  return fullestDraft(all.length, 20_000, draft) ?? "";
}

import type { Holding } from "../ledger/lock-records.js";
import { code, fullestDraft } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { nameOf } from "./holder-name.js";

export const lockTitle = ({ holder, stacks }: Holding): string =>
  `${nameOf(holder).replaceAll("`", "")} holds the lock on ${Object.values(stacks).join(", ")}`;

export function lockBody({ holder, stacks }: Holding): string {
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

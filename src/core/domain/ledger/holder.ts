/** Who can hold a lock. A holder is never a person. */
export type Party =
  | { kind: "pull"; pull: number }
  /** What has been merged into a branch and is not applied yet. */
  | { kind: "branch"; branch: string };

/** A party as the ledger writes it: `#12`, or a kind and its subject, such as `branch:main`. */
export type Holder = string;

export const holderOf = (pull: number): Holder => `#${pull}`;

export const holderFor = (kind: Exclude<Party["kind"], "pull">, subject: string): Holder => `${kind}:${subject}`;

/** Undefined for a holder that is no pull request. */
export const pullOf = (holder: Holder): number | undefined =>
  holder.startsWith("#") ? Number(holder.slice(1)) : undefined;

export function partyOf(holder: Holder): Party {
  const subject = holder.slice(holder.indexOf(":") + 1);
  if (holder.startsWith("branch:")) return { kind: "branch", branch: subject };
  return { kind: "pull", pull: Number(holder.slice(1)) };
}

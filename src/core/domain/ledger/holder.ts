/** Who can hold a lock. A holder is never a person. */
export type ChangeId =
  | { kind: "pull"; pull: number }
  /** The drift issue of one stack of a branch. */
  | { kind: "drift"; branch: string; stack: string }
  /** What has been merged into a branch and is not applied yet. */
  | { kind: "branch"; branch: string }
  | { kind: "train"; branch: string }
  | { kind: "sandbox"; pull: number }
  /** It holds no lock itself, and acts under those of the holder whose applies it undoes. */
  | { kind: "rollback"; of: Holder };

/** A party as the ledger writes it: `#12`, or a kind and its subject, such as `branch:main`. */
export type Holder = string;

export const holderOf = (pull: number): Holder => `#${pull}`;

export const holderFor = (kind: Exclude<ChangeId["kind"], "pull">, subject: string): Holder => `${kind}:${subject}`;

/** No branch has a colon in its name. */
export const driftHolder = (branch: string, stack: string): Holder => holderFor("drift", `${branch}:${stack}`);

/** Undefined for a holder that is no pull request. */
export const pullOf = (holder: Holder): number | undefined =>
  holder.startsWith("#") ? Number(holder.slice(1)) : undefined;

export function changeIdOf(holder: Holder): ChangeId {
  const subject = holder.slice(holder.indexOf(":") + 1);
  const [, branch, stack] = /^drift:([^:]+):(.+)/s.exec(holder) ?? [];
  if (branch && stack) return { kind: "drift", branch, stack };
  if (holder.startsWith("branch:")) return { kind: "branch", branch: subject };
  if (holder.startsWith("train:")) return { kind: "train", branch: subject };
  if (holder.startsWith("sandbox:")) return { kind: "sandbox", pull: Number(subject.slice(1)) };
  if (holder.startsWith("rollback:")) return { kind: "rollback", of: subject };
  return { kind: "pull", pull: Number(holder.slice(1)) };
}

/** The holder whose locks these are. */
export function ownerOf(holder: Holder): Holder {
  const changeId = changeIdOf(holder);
  return changeId.kind === "rollback" ? changeId.of : holder;
}

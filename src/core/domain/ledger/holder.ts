/** Which change this is. */
export type ChangeId =
  | { kind: "pull-request"; pull: number }
  | { kind: "branch"; branch: string }
  | { kind: "train"; branch: string }
  | { kind: "rollback"; of: Holder }
  | { kind: "sandbox"; pull: number }
  | { kind: "drift"; branch: string; stack: string }
  | { kind: "run"; branch: string; id: string };

/** A change's id as text, under which it holds locks: `#12`, or a kind and its subject, such as `branch:main`. */
export type Holder = string;

/** Stands in for the holder of a task that is about no change. */
export const NOBODY: Holder = "repository";

export const holderOf = (pull: number): Holder => `#${pull}`;

export const holderFor = (kind: Exclude<ChangeId["kind"], "pull-request">, subject: string): Holder =>
  `${kind}:${subject}`;

export const sandboxHolder = (pull: number): Holder => holderFor("sandbox", holderOf(pull));

/** No branch has a colon in its name. */
export const driftHolder = (branch: string, stack: string): Holder => holderFor("drift", `${branch}:${stack}`);

export const runHolder = (branch: string, id: string): Holder => holderFor("run", `${branch}:${id}`);

/** Undefined for a holder that is no pull request. */
export const pullOf = (holder: Holder): number | undefined =>
  /^#\d+$/.test(holder) ? Number(holder.slice(1)) : undefined;

/** Undefined for a text that names no change, such as the holder of the doctor's trial lock record. */
export function changeIdOf(holder: Holder): ChangeId | undefined {
  const [, kind, subject = holder] = /^(\w+):(.+)/s.exec(holder) ?? [];
  const pull = pullOf(subject);
  const [, branch, stack] = /^([^:]+):(.+)/s.exec(subject) ?? [];
  if (kind === undefined && pull !== undefined) return { kind: "pull-request", pull };
  if (kind === "sandbox" && pull !== undefined) return { kind, pull };
  if (kind === "branch" || kind === "train") return { kind, branch: subject };
  if (kind === "drift" && branch && stack) return { kind, branch, stack };
  if (kind === "run" && branch && stack) return { kind, branch, id: stack };
  return kind === "rollback" ? { kind, of: subject } : undefined;
}

/** The number of a holder that is known to be a pull request. */
export function numberOf(holder: Holder): number {
  const pull = pullOf(holder);
  if (pull === undefined) throw new Error(`${holder} is no pull request`);
  return pull;
}

/** The holder whose locks a change works under. That is the change's own, unless it is a rollback. */
export function ownerOf(holder: Holder): Holder {
  const id = changeIdOf(holder);
  return id?.kind === "rollback" ? id.of : holder;
}

/** The pull request that a change is for: itself, or the one whose rollback or sandbox it is. */
export function pullBehind(holder: Holder): number | undefined {
  const id = changeIdOf(ownerOf(holder));
  return id && "pull" in id ? id.pull : undefined;
}

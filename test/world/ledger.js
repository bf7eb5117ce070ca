export const LEDGER_REF = "refs/planlock/ledger";

export function readLedger({ repository }, ref) {
  return repository.ref(ref) && JSON.parse(repository.read(ref, "state.json"));
}

/** The commit messages, oldest first. */
export function ledgerLog({ repository }, ref) {
  if (!repository.ref(ref)) return [];
  return repository.git(["log", "--reverse", "-z", "--format=%B", ref]).split("\0").filter(Boolean);
}

/** `change` is the new state, its text, or a function that edits or replaces the old state. */
export function rewriteLedger(hub, ref, change) {
  const { repository } = hub;
  const old = typeof change === "function" && readLedger(hub, ref);
  const state = typeof change === "function" ? (change(old) ?? old) : change;
  const files = { "state.json": typeof state === "string" ? state : JSON.stringify(state) };
  repository.setRef(ref, repository.commit({ parent: repository.ref(ref), files, by: "mira", message: "Rewrite" }));
}

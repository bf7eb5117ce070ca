// A workflow's file says that a scope exists before any run of it does. Until one does, an `unseen` scope stands in.
import { ofKind } from "./change.js";
import { takesNoBranch } from "./scope-branches.js";
import { readsAlike, splitTag, type KnownScope, type ScopeInputs } from "./scopes.js";
import { ownScope } from "./seats.js";
import type { Ledger } from "./state.js";

/** One set of inputs with which a workflow file plans pull requests. */
export interface Declared {
  file: string;
  /** A digest of the file's name and of those inputs, as they are written. */
  entry: string;
  /** Both are absent where an expression hides which stacks the inputs choose. */
  id?: string;
  inputs?: ScopeInputs;
  /** An expression fills the matrix that gives the inputs, so no run shows that all of its jobs are known. */
  unlisted?: true;
  branches?: KnownScope["branches"];
}

/** The default branch's workflows, as one run finds them. */
export interface Workflows {
  declared: Declared[];
  commit: string;
  /** This run's workflow file. */
  file: string;
  /** Whether that file is the default branch's version. */
  isDeployed(): Promise<boolean>;
  isDisabled(file: string): Promise<boolean>;
  isDestination: (branch: string) => boolean;
  /** Whether `commit` contains an earlier one. */
  follows(earlier: string): Promise<boolean>;
}

export const standInFor = ({ file, entry, inputs, unlisted, branches }: Declared, commit: string): KnownScope => ({
  ...(inputs ?? { varFiles: [], backendMarks: [] }),
  ...{ tag: entry, workflows: [{ file, commit, entry }], deployed: true },
  unseen: inputs ? "known-inputs" : "hidden-inputs",
  unlisted,
  branches,
});

export const entriesOf = (scope: KnownScope | undefined): string[] =>
  scope?.workflows.flatMap(({ entry }) => entry ?? []) ?? [];

/** Makes a seated ledger's scopes cover all that the default branch's workflows declare. */
export async function withDeclared(seated: Ledger, workflows: Workflows): Promise<Ledger> {
  const { declared, commit, file } = workflows;
  const stored = seated.scopes?.filter(({ unseen }) => unseen) ?? [];
  if (!seated.seat || declared.length + stored.length === 0) return seated;
  // This runs at every read, so the changes are copied only where a stand-in may have to leave them.
  const ledger = stored.length > 0 ? structuredClone(seated) : { ...seated, scopes: structuredClone(seated.scopes) };
  const seen = ledger.scopes?.filter(({ unseen }) => !unseen) ?? [];
  const ownerOf = (entry: string) => seen.find((scope) => entriesOf(scope).includes(entry));
  const unowned = () => declared.filter(({ entry }) => !ownerOf(entry));

  for (const each of unowned()) {
    // A scope that only a lock record or a drift check has named is not known well enough.
    const same = seen.find(({ id, workflows }) => id === each.id && workflows.length > 0);
    if (same) tie(same, each, commit);
  }
  const ofFile = declared.filter((each) => each.file === file);
  const own = ownScope(ledger);
  const isTied = ofFile.some(({ entry }) => ownerOf(entry) === own);
  if (own?.workflows.some((each) => each.file === file) && !isTied) {
    const left = unowned().filter((each) => each.file === file && !each.unlisted);
    const likeliest = left.find(({ inputs }) => inputs && readsAlike(own, inputs)) ?? left[0];
    if (likeliest && (ofFile.length === 1 || (await workflows.isDeployed()))) tie(own, likeliest, commit);
  }

  for (const scope of seen) {
    const isRun = scope.workflows.some((known) => declared.some((each) => each.file === known.file));
    const filters = declared.filter(({ entry }) => ownerOf(entry) === scope).map(({ branches }) => branches);
    scope.branches = filters.length > 0 && filters.every((each) => each !== undefined) ? filters.flat() : undefined;
    // A rebuild knows a scope only by its locks. It has no file if every entry is another scope's.
    const isHolder = Object.keys(ledger.lockRecords).some((holder) => splitTag(holder).tag === scope.tag);
    const isLeftOver = isHolder && scope.workflows.length + unowned().length === 0;
    scope.removed = (entriesOf(scope).length > 0 && !isRun) || isLeftOver || undefined;
  }

  ledger.retired &&= ledger.retired.filter((entry) => unowned().some((each) => each.entry === entry));
  const standIns: KnownScope[] = [];
  for (const each of unowned()) {
    // A step that was given no inputs does not wait for the one scope of its own workflow.
    const isOwn = each.file === file && ofFile.length === 1 && !stored.some(({ tag }) => tag === each.entry);
    const isAwaited = (each.unlisted ?? !isOwn) && !ledger.retired?.includes(each.entry);
    if (isAwaited && !(await workflows.isDisabled(each.file))) standIns.push(standInFor(each, commit));
  }
  for (const standIn of stored) {
    const owner = ownerOf(standIn.tag);
    const isNewer = async () => !(await workflows.follows(standIn.workflows[0]?.commit ?? commit));
    if (owner) handOver(ledger, standIn, owner);
    // A run on an older commit must not forget a workflow that has been added since.
    else if (!declared.some(({ entry }) => entry === standIn.tag) && (await isNewer())) standIns.push(standIn);
  }
  for (const scope of [...seen, ...standIns])
    scope.takesNoBranch = takesNoBranch(scope, workflows.isDestination) || undefined;
  const isNews = seated.seat.isNews || stored.some(({ tag }) => ownerOf(tag));
  return { ...ledger, scopes: [...seen, ...standIns], seat: ledger.seat && { ...ledger.seat, isNews } };
}

/** Notes that the default branch runs the scope by this entry. */
function tie(scope: KnownScope, { file, entry }: Declared, commit: string): void {
  const known = scope.workflows.find((each) => each.file === file);
  if (known) known.entry = entry;
  else scope.workflows.unshift({ file, commit, entry });
  scope.deployed = true;
}

/** The gates that waited for a stand-in now wait for the scope itself. */
function handOver(ledger: Ledger, standIn: KnownScope, scope: KnownScope): void {
  const renamed = (tag: string) => (tag === standIn.tag ? scope.tag : tag);
  for (const change of Object.values({ ...ledger.seat?.elsewhere.changes, ...ledger.changes })) {
    for (const effect of ofKind(change, "pull-request")?.effects ?? []) effect.tag = renamed(effect.tag);
    for (const record of change.stacks) {
      record.mayShare &&= record.mayShare.map(renamed);
      record.mayHide &&= record.mayHide.map(renamed);
    }
  }
}

/** The scopes that a pull request's own version of the workflows has on top of the default branch's. */
export function addedIn(proposed: Declared[], deployed: Declared[]): Declared[] {
  const countIn = (all: Declared[], file: string) => all.filter((each) => each.file === file).length;
  // A file with as many scopes as before has been edited, and one whose inputs were there has been renamed.
  const isThere = ({ entry, id }: Declared) => deployed.some((old) => old.entry === entry || (id && old.id === id));
  return proposed.filter((each) => countIn(proposed, each.file) > countIn(deployed, each.file) && !isThere(each));
}

// Which of the ledger's scopes a run belongs to.
import { digestOf } from "../digest.js";
import { withoutSignIn } from "../stacks/backend.js";
import { cleanPath } from "../stacks/files/paths.js";
import type { StackInputs } from "../stacks/stack.js";
import { asSetting } from "../stacks/state.js";
import { entriesOf, type Declared } from "./declared.js";
import { ownerOf } from "./holder.js";
import {
  fileMarkOf,
  isSamePlace,
  placeIn,
  readsAlike,
  shownTagOf,
  tagged,
  type KnownScope,
  type ScopeInputs,
} from "./scopes.js";
import { renamed, seated } from "./seats.js";
import type { Ledger } from "./state.js";

/** The engine is no part of a scope: either engine sees the same states, and a plan already names its own. */
export function scopeFrom(inputs: StackInputs, scrub: (text: string) => string): ScopeInputs & { id: string } {
  const [place, varFiles] = [placeIn(inputs), inputs.varFiles.map(cleanPath)];
  const backend = inputs.backendConfig.flatMap((value) => {
    const setting = asSetting(value);
    return setting ? withoutSignIn(...setting) : [cleanPath(value)];
  });
  const backendMarks = [...new Set(backend.map((value) => fileMarkOf(asSetting(value) ? "" : value)))];
  const id = digestOf([place, varFiles, backend]).slice(0, 16);
  return { ...place, varFiles: varFiles.map(scrub), backendMarks, id };
}

export interface Arrival {
  inputs: ScopeInputs & { id: string };
  /** The workflow file that this run executes, and the commit that it is from. */
  workflow: { file: string; commit: string };
  /** A drift check has a workflow of its own, and a step that only `assists` may have been given no inputs. */
  role: "works" | "assists" | "checks-drift";
  /** The scopes that the default branch's workflow files declare. Some may never have run. */
  declared?: Declared[];
}

/** Questions about this run's workflow file. A repository with one unchanged workflow needs neither answer. */
export interface WorkflowFile {
  /** Whether it is the default branch's version. */
  isDeployed(): Promise<boolean>;
  differsFrom(commit: string): Promise<boolean>;
}

/** The stored ledger as this run's scope sees it. The scope itself is stored with the run's next write. */
export async function takeSeat(found: Ledger, run: Arrival, file: WorkflowFile): Promise<Ledger> {
  const { inputs, workflow, role } = run;
  if (!found.scopes && isGuest(run, [])) return found;
  const stored = found.scopes ? found : sortedIntoScopes(found, inputs);
  const withUnseen = (isSet: boolean) => stored.scopes?.filter(({ unseen }) => Boolean(unseen) === isSet) ?? [];
  const scopes = withUnseen(false);
  const asItIs = ({ tag }: KnownScope) => seated(stored, { tag, id: inputs.id, isNews: false });

  const same =
    scopes.find(({ id }) => id === inputs.id) ?? scopes.find((each) => !each.id && isSamePlace(each, inputs));
  const host = same ?? (isGuest(run, scopes) ? (scopes.find(({ deployed }) => deployed) ?? scopes[0]) : undefined);
  if (host && (role === "checks-drift" || !same)) return asItIs(host);

  const edited = role === "checks-drift" ? editedSinceItRan(scopes, run) : undefined;
  if (edited) return asItIs(edited);

  const known = same ?? (await beforeEdit(scopes, run, file)) ?? (await onlyCheckedForDrift(scopes, run, file));
  // Until the edit is merged, the default branch runs the scope with its old inputs.
  if (known && !same && known.workflows.length > 0 && !(await file.isDeployed())) return asItIs(known);

  const works = role !== "checks-drift";
  const others = scopes.filter((each) => each !== known);
  const latest = { ...known?.workflows.find((each) => each.file === workflow.file), ...workflow };
  const own: KnownScope = {
    ...inputs,
    tag: known?.tag ?? digestOf([inputs.id, scopes.map(({ tag }) => tag)]).slice(0, 8),
    routes: known?.routes,
    applied: known?.applied,
    first: scopes.length === 0 || known?.first,
    workflows: works ? [...(known?.workflows ?? []).filter((each) => each.file !== workflow.file), latest] : [],
    deployed: works && (known?.deployed === true || others.length === 0 || (await file.isDeployed())),
  };
  // A workflow that has inputs may well have others beside it, which the ledger does not know yet.
  const mayShare = others.length > 0 || hasInputs(inputs);
  const isNews = mayShare && works && (own.deployed !== known?.deployed || own.id !== known.id);
  const all = known ? scopes.map((each) => (each === known ? own : each)) : [...scopes, own];
  return seated({ ...stored, scopes: [...all, ...withUnseen(true)] }, { tag: own.tag, id: inputs.id, isNews });
}

const hasInputs = ({ workingDirectory, workspace, varFiles, backendMarks }: ScopeInputs): boolean =>
  (workingDirectory ?? workspace) !== undefined || varFiles.length + backendMarks.length > 0;

/** Whether a run whose inputs match no scope works in the repository's one scope, and does not start another. */
function isGuest({ inputs, role, declared = [] }: Arrival, scopes: KnownScope[]): boolean {
  const mayBe = (role === "checks-drift" && declared.length <= 1) || (role === "assists" && !hasInputs(inputs));
  return mayBe && scopes.filter(({ deployed }) => deployed).length <= 1;
}

/**
 * The scope whose inputs have been edited into this run's: the only one of this workflow file, where the file has
 * changed since it last ran. Other inputs from the same version of a file are those of a matrix.
 */
async function beforeEdit(
  scopes: KnownScope[],
  { workflow }: Arrival,
  file: WorkflowFile,
): Promise<KnownScope | undefined> {
  const [only, ...more] = scopes.flatMap((scope) =>
    scope.workflows.flatMap((each) => (each.file === workflow.file ? { scope, commit: each.commit } : [])),
  );
  return only && more.length === 0 && (await file.differsFrom(only.commit)) ? only.scope : undefined;
}

/** The scope that a drift check has started for this workflow, whose own first run is on a pull request that edits it. */
async function onlyCheckedForDrift(
  scopes: KnownScope[],
  { workflow, declared = [] }: Arrival,
  file: WorkflowFile,
): Promise<KnownScope | undefined> {
  const [only, ...more] = declared.filter((each) => each.file === workflow.file);
  const scope = scopes.find(({ id, workflows }) => id !== undefined && id === only?.id && workflows.length === 0);
  return scope && more.length === 0 && !(await file.isDeployed()) ? scope : undefined;
}

/** The scope that a drift check is for, where the scope last ran with other inputs than the default branch has now. */
function editedSinceItRan(scopes: KnownScope[], { inputs, declared = [] }: Arrival): KnownScope | undefined {
  const own = declared.find(({ id }) => id === inputs.id);
  const tied = own && scopes.find((scope) => entriesOf(scope).includes(own.entry));
  if (tied) return tied;
  const isNew = ({ entry }: Declared) => !scopes.some((scope) => entriesOf(scope).includes(entry));
  const { file } = declared.find((each) => each.inputs && readsAlike(inputs, each.inputs) && isNew(each)) ?? {};
  const [only, ...more] = scopes.filter(({ workflows }) => workflows.some((each) => each.file === file));
  // Another entry of the same file may be the one that has run.
  return more.length === 0 && declared.filter((each) => each.file === file).length === 1 ? only : undefined;
}

/** An earlier release knew no scopes, but noted each change's directory and workspace. Each pair becomes a scope. */
function sortedIntoScopes(ledger: Ledger, own: ScopeInputs): Ledger {
  const places = new Map(Object.values(ledger.changes).map(({ scope }) => [digestOf(placeIn(scope)), placeIn(scope)]));
  const scopes = [...places]
    .sort(([, a], [, b]) => Number(isSamePlace(b, own)) - Number(isSamePlace(a, own)))
    .map(([digest, place], index): KnownScope => ({
      ...{ ...place, varFiles: [], backendMarks: [], workflows: [], deployed: false },
      ...{ tag: digest.slice(0, 8), first: index === 0 || undefined },
    }));
  const rename = (name: string) => {
    const change = ledger.changes[ownerOf(name)];
    return tagged(name, shownTagOf(change && scopes.find((scope) => isSamePlace(scope, change.scope))));
  };
  return { ...renamed(ledger, rename), scopes };
}

// `planlock restore`: one person asks to put a sealed state back, and a maintainer approves what that would change.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Keyring } from "../../adapters/vault/keyring.js";
import { comment } from "../../domain/advice.js";
import { digestOf } from "../../domain/digest.js";
import { leftBehindBy } from "../../domain/ledger/openings.js";
import type { StoredFile } from "../../domain/ledger/references.js";
import type { Seen } from "../../domain/ledger/sightings.js";
import { digestOfContents, hasContents, inventoriesOf, type Inventories } from "../../domain/plan/inventory.js";
import { parseState } from "../../domain/plan/state-secrets.js";
import { asSuccessorOf } from "../../domain/plan/state-version.js";
import { describeRestoreRequest } from "../../domain/render/restores.js";
import { CREATE_KEY } from "../../domain/render/stack-status.js";
import { assertReadable } from "../../domain/rules/broken-rules.js";
import type { Command } from "../../domain/rules/commands.js";
import { isAnotherJobs } from "../../domain/rules/job-scope.js";
import { ignored, isRefused, refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { BY_HAND, sourceToRestore } from "../../domain/rules/restores.js";
import { matches, select } from "../../domain/rules/selection.js";
import { livingIn, type StackAtCommit } from "../../domain/stacks/at-commit.js";
import { prose } from "../../domain/text/prose.js";
import { quote } from "../../domain/text/quoting.js";
import { Mistyped, UserError } from "../../domain/user-error.js";
import { deniedTo } from "../access/permissions.js";
import { resolveDeployed } from "../changes/drift/plans.js";
import { fileNameOf } from "../engine/file-name.js";
import { withInitialised } from "../engine/initialised.js";
import { openingOf } from "../engine/opening.js";
import type { StackSession } from "../engine/stack-session.js";
import type { EnginePorts, LayoutPorts, Ports, RepairPorts, SyncPorts } from "../ports.js";
import { deployedBranch } from "../stacks/deployed.js";
import { lastTreeWith, refsOf } from "../stacks/layouts.js";
import { reconcile } from "../sync/reconcile.js";
import { endDeadClaims } from "../sync/repair.js";
import { warnOf } from "../sync/warnings.js";
import { endedRestores } from "./accept.js";
import { dirtyStackNamed } from "./dirty-stack.js";

/** Any writer may ask, so the code that runs is the deployed branch's, or code that has been applied. */
export async function stackToRestore(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls">,
  { selector }: Command,
): Promise<StackAtCommit> {
  const { tree, branch, ledger } = await resolveDeployed(s, deployedBranch(s, await s.ledger.current()));
  const name = selector.words.join();
  const living = livingIn(tree);
  const dirty = await dirtyStackNamed(s, name);
  if (dirty && !dirty.stack.sandbox) return living.find(({ stack }) => stack.lockKey === dirty.stack.lockKey) ?? dirty;
  // A change may have renamed the stack, or a merge may have deleted it.
  const [record] = Object.values(ledger.changes).flatMap(({ stacks }) => stacks.filter((each) => each.name === name));
  if (record && !matches(selector, tree.layout.stacks)) {
    const isIt = ({ stack }: StackAtCommit) => stack.lockKey === record.key;
    const earlier = living.some(isIt) ? tree : await lastTreeWith(s, record.key, tree.commit, refsOf(s, branch));
    const found = earlier && livingIn(earlier).find(isIt);
    if (found) return found;
  }
  const chosen = select(selector, tree.layout.stacks);
  const [only, ...more] = living.filter(({ stack }) => chosen.includes(stack.name));
  if (only && more.length === 0) return only;
  throw new Mistyped(`${quote(name)} names several stacks.`, "Name one.");
}

export async function restoreCommand(
  s: SyncPorts & EnginePorts & RepairPorts & Ports<"jobScope">,
  actor: string,
  command: Command,
): Promise<Outcome> {
  assertReadable(s.rules);
  const placed = await stackToRestore(s, command);
  const { name, lockKey: key } = placed.stack;
  if (isAnotherJobs(s.jobScope, placed.stack, placed.tree.layout.stacks))
    return ignored("This stack is another job's.");
  const { keys } = s;
  if (!keys)
    return refusedFor({ cause: "This job has no encryption key, so it can open no backup.", remedy: CREATE_KEY });
  const isApproval = command.approve !== undefined;
  const denied = await deniedTo(s, actor, isApproval ? "apply_force" : "plan", { stacks: new Map([[name, placed]]) });
  if (denied.length > 0) return refused(...denied);

  await endDeadClaims(s, (other) => other === key);
  const source = sourceToRestore(name, (await s.ledger.current()).states[key], actor, command);
  if (isRefused(source)) return source;
  const retrieved = await s.artifacts.retrieve(source);
  if (retrieved.kind !== "found")
    return refusedFor({
      cause: `The artifact with that state of ${quote(name)} is ${retrieved.kind}.`,
      remedy: BY_HAND,
    });
  const json = unsealed(keys, retrieved.data);

  const outcomes: Outcome[] = [];
  const failure = await withInitialised(
    s,
    placed,
    { phase: isApproval ? "apply" : "plan", title: "Restore" },
    async (_, session) => {
      const both = await readBoth(s, session, keys, json);
      outcomes.push(await (isApproval ? putBack(s, both, command) : ask(s, both, actor, source)));
    },
  );
  await reconcile(s);
  const { cause = "", output = "", remedy } = failure ?? {};
  return outcomes[0] ?? refusedFor({ cause: `${cause}\n${output}`.trim(), remedy });
}

function unsealed(keys: Keyring, sealed: Buffer): string {
  try {
    return keys.unseal(sealed).data.toString();
  } catch (cause) {
    if (!(cause instanceof UserError)) throw cause;
    throw new UserError(cause.message, "Add the key that sealed it to `encryption-key`, on a further line.", { cause });
  }
}

/** The state as it is, and the one that is to take its place. */
interface Both {
  session: StackSession;
  keys: Keyring;
  current: { json: string; seen: Seen };
  target: { json: string; inventories: Inventories };
}

async function readBoth(s: Ports<"ledger" | "now">, session: StackSession, keys: Keyring, json: string): Promise<Both> {
  const name = quote(session.stack.name);
  session.shell.keepSecret(parseState(json)?.secrets ?? []);
  const inventories = inventoriesOf(json, keys.fingerprintKeys(), undefined);
  if (!inventories)
    throw new UserError(
      `The engine has encrypted that state of ${name}, so planlock cannot show what it holds.`,
      BY_HAND,
    );
  const opening = await openingOf(session);
  if (!opening || leftBehindBy(await s.ledger.current(), opening) !== undefined)
    throw new UserError(`${name} may now open another state than the one that was backed up.`, BY_HAND);
  const current = await readCurrent(s, session, keys);
  await s.ledger.commit({ kind: "states-read", sightings: [current.seen] });
  return { session, keys, current, target: { json, inventories } };
}

async function readCurrent(s: Ports<"ledger" | "now">, session: StackSession, keys: Keyring): Promise<Both["current"]> {
  const { name: stack, lockKey: key } = session.stack;
  const read = { key, stack, sequence: (await s.ledger.current()).sequence, at: s.now() };
  const json = await (await session.engine()).pullState();
  session.shell.keepSecret(parseState(json)?.secrets ?? []);
  const inventories = inventoriesOf(json, keys.fingerprintKeys(), undefined);
  if (!inventories)
    throw new UserError(`The state of ${quote(stack)} is in a format that planlock cannot read.`, BY_HAND);
  return { json, seen: { ...read, inventories } };
}

async function ask(
  s: Ports<"ledger" | "now" | "runs">,
  { current: { seen }, target }: Both,
  by: string,
  source: StoredFile,
): Promise<Outcome> {
  const { key, stack, inventories } = seen;
  const digests = { target: digestOfContents(target.inventories[0]), over: digestOfContents(inventories[0]) };
  const restore = { id: digestOf([digests, source]).slice(0, 8), by, at: s.now(), source, ...digests };
  const decision = await s.ledger.commit({ kind: "restore-asked", key, restore, ended: await endedRestores(s, [key]) });
  if (decision.kind === "refused") return refused(decision.refusal);
  const state = decision.ledger.states[key];
  return {
    result: "planned",
    ...describeRestoreRequest({ stack, restore, state, current: inventories[0], target: target.inventories[0] }),
  };
}

async function putBack(
  s: SyncPorts,
  { session, keys, current, target }: Both,
  { approve = "", reason }: Command,
): Promise<Outcome> {
  const { key, stack, inventories } = current.seen;
  const { restore } = (await s.ledger.current()).states[key]?.contents ?? {};
  const again = comment("restore", { words: [stack], note: "to see what it would change now" });
  // An earlier job has pushed it, and died.
  if (!restore && hasContents(inventories, digestOfContents(target.inventories[0]))) return restored(stack);
  if (!restore || !hasContents(inventories, restore.over))
    return refusedFor({
      cause: `The state of ${quote(stack)} has been written since this restore was asked for.`,
      remedy: again,
    });

  const name = `${fileNameOf(stack)}.sealed`;
  const backup = (
    await s.artifacts.store("state-backup", new Map([[name, keys.seal("state", Buffer.from(current.json))]]))
  )(name);
  const begun = await s.ledger.commit({
    kind: "restore-begun",
    key,
    restore: approve,
    reason,
    backup,
    ended: await endedRestores(s, [key]),
  });
  if (begun.kind === "refused") return refused(begun.refusal);
  // A green gate rests on the state that is about to go.
  await reconcile(s).catch(warnOf(s));

  const file = join(session.scratch, "restored.tfstate");
  await writeFile(file, asSuccessorOf(inventories[0], target.json));
  try {
    await (await session.engine()).pushState(file, s.rules.apply.lock_timeout);
  } finally {
    await s.ledger.commit({ kind: "restore-ended", seen: (await readCurrent(s, session, keys)).seen });
  }
  if ((await s.ledger.current()).states[key]?.contents?.restore)
    return refusedFor({ cause: `The state of ${quote(stack)} is not the one that was pushed.`, remedy: again });
  return restored(stack);
}

function restored(stack: string): Outcome {
  const summary = `The state of ${quote(stack)} is restored. The next plan shows how the code differs from it.`;
  return { result: "done", summary, reply: prose(summary) };
}

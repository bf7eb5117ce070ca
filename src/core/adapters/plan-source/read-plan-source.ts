import { readFile } from "node:fs/promises";
import { digestOf } from "../../domain/digest.js";
import { patternsIn } from "../../domain/plan/closure/read-paths.js";
import { wordOf, type Block, type ModuleSource, type PlanSource } from "../../domain/plan/closure/source.js";
import { memo } from "../../domain/stacks/memo.js";
import { loadGrammar, type Grammar } from "../hcl/grammar.js";
import { parseJsonSource } from "./json-source.js";
import { parseNativeSource } from "./native-source.js";
import { digestContent, digestMatches } from "./read-files.js";
import { isZip, snapshotIn, snapshotOn, type Snapshot } from "./snapshot.js";
import { dataIn } from "./state.js";

const OVERRIDE = /(^|_)override\.(tf|tofu)(\.json)?$/;

let loading: Promise<Grammar> | undefined;

/** `workDir` is the initialised directory of the plan. No plan holds the files that it read, so they come from there. */
export async function readPlanSource(planFile: string, workDir: string): Promise<PlanSource> {
  const plan = await readFile(planFile);
  return sourceOf(isZip(plan) ? snapshotIn(plan) : await snapshotOn(workDir), workDir);
}

export async function sourceOf(snapshot: Snapshot, workDir: string, digestFile = digestContent): Promise<PlanSource> {
  const grammar = await (loading ??= loadGrammar());
  // A module has a copy of its files for each call.
  const native = memo((text: string) => parseNativeSource(grammar, text));
  const parse = (name: string, text: string) =>
    name.endsWith(".json") ? parseJsonSource(grammar, text) : native(text);
  const modules = new Map(snapshot.modules.map((module) => [module.key, moduleOf(module, parse)]));

  const files = new Map<string, string>();
  const digestOnce = memo(digestFile);
  for (const pattern of patternsIn(modules)) files.set(pattern, await digestMatches(workDir, pattern, digestOnce));

  // A lock file's checksums depend on the platforms that `init` has run on.
  const versions = native(snapshot.lockFile)?.blocks.map((block) => [block.labels, wordOf([block], "version")]);
  const lockFile = digestOf(versions ?? [snapshot.lockFile]);
  return { modules, lockFile, files, data: snapshot.state ? dataIn(snapshot.state) : undefined };
}

function moduleOf(
  { dir, files }: Snapshot["modules"][number],
  parse: (name: string, text: string) => Block | undefined,
): ModuleSource {
  const rank = (name: string) => `${Number(OVERRIDE.test(name))}${name}`;
  const module: ModuleSource = { dir, blocks: [], unparsed: [] };
  for (const [name, text] of [...files].sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1))) {
    const file = parse(name, text);
    if (file) module.blocks.push(...file.blocks);
    else module.unparsed.push(text);
  }
  return module;
}

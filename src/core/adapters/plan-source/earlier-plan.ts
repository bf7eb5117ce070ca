// A plan file that is read some time after it was made, when the disk may no longer be what the plan saw.
import { readFile, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { digestOf, sha256 } from "../../domain/digest.js";
import type { PlanSource } from "../../domain/plan/closure/source.js";
import type { Plan } from "../../domain/plan/json/parse.js";
import { destinationOf, type Destination } from "./destination.js";
import { digestContent } from "./read-files.js";
import { lacksModules, sourceOf, unknowable } from "./read-plan-source.js";
import { isZip, snapshotIn, snapshotOn } from "./snapshot.js";

export interface EarlierPlan extends Destination {
  source: PlanSource;
  /**
   * Files that changed after the plan was made, and that the plan does not hold.
   * A change that reads one matches no other plan.
   */
  touched: string[];
}

export async function readEarlierPlan(file: string, plan: Plan, madeAt: number, workDir: string): Promise<EarlierPlan> {
  const bytes = await readFile(file);
  const token = sha256(bytes);
  const touched = new Set<string>();
  const isTouched = async (path: string) => (await changedAt(path)) > madeAt && Boolean(touched.add(path));
  const digestFile = async (path: string) => ((await isTouched(path)) ? token : digestContent(path));

  if (isZip(bytes)) {
    const source = await sourceOf(snapshotIn(bytes), workDir, digestFile);
    return { ...destinationOf(bytes), source, touched: [...touched] };
  }

  const snapshot = await snapshotOn(workDir);
  const paths = snapshot.modules.flatMap(({ dir, files }) => [...files.keys()].map((name) => join(dir, name)));
  const edits = await Promise.all(paths.map((path) => isTouched(resolve(workDir, path))));
  const onDisk = await sourceOf(snapshot, workDir, digestFile);
  // A deleted file has no change time to check, but its blocks are missing from the later plan's configuration.
  const version = edits.includes(true) || lacksModules(onDisk) ? token : digestOf([plan.configuration]);
  return { workspace: "", backend: "", source: unknowable(onDisk, version), touched: [...touched] };
}

/** A file's ctime, which no copy or move preserves. For a missing file, the ctime of its directory. */
const changedAt = (path: string): Promise<number> =>
  stat(path).then(
    ({ ctimeMs }) => ctimeMs,
    () => changedAt(dirname(path)),
  );

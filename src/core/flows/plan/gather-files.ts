import { join } from "node:path";
import type { CarriedFile } from "../../adapters/vault/bundle.js";
import { namedFiles, readCarried } from "../../adapters/vault/carried-files.js";
import { sha256 } from "../../domain/digest.js";
import { filesToCarry, isBookkeeping, NEVER_CARRIED } from "../../domain/plan/generated.js";
import type { Place } from "../../domain/plan/manifest.js";
import { fateOf, type Mentions } from "../../domain/plan/named-files.js";
import { quote } from "../../domain/render/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { StackSession } from "../engine/stack-session.js";
import type { Services } from "../services.js";

const LOCK_FILE = ".terraform.lock.hcl";

const WHY_NOT = {
  git: "is in git's own folder",
  elsewhere: "is neither in the workspace nor, by an absolute path, in the temporary folder",
};

/** The files that travel with a plan: no commit has them, and the apply may run on another machine. */
export async function gatherFiles(
  s: Services,
  session: StackSession,
  mentions: Mentions,
  planBegan: number,
): Promise<CarriedFile[]> {
  const { stack } = session;
  const { workDir } = await session.engine();
  const uncommitted = await s.workspace.uncommitted(NEVER_CARRIED);
  const generated = filesToCarry(uncommitted, stack, mentions.all, s.workspace.root);
  const places: Place[] = [
    ...generated.flatMap((path) => (path.endsWith(LOCK_FILE) ? [] : ({ from: "workspace", path } as const))),
    ...(await session.writtenUnseen()).map((path) => ({ from: "engine", path }) as const),
  ];

  const folders = s.carrier.foldersOf(workDir);
  const archives = new Map<string, string>();
  for (const file of await namedFiles(mentions.all, folders, { steps: performance.timeOrigin, plan: planBegan })) {
    const fate = fateOf(file, mentions, folders);
    if (fate.kind === "refuse") {
      throw new UserError(
        `The plan wrote ${quote(file.name)}, which ${WHY_NOT[fate.why]}, so it cannot travel to the apply.`,
        "Have the configuration write it below `path.root`.",
      );
    }
    if (fate.kind === "leave" || isBookkeeping(fate.place.path)) continue;
    // What this job's checkout or `init` wrote, the apply's will write too.
    const { from, path } = fate.place;
    const isBuilt = uncommitted.includes(path) || /(^|\/)\.terraform\/(?!modules\/|providers\/)/.test(path);
    if (from === "temp" || file.writtenBy === "plan" || isBuilt) places.push(fate.place);
    if (mentions.archives.has(file.name)) archives.set(s.carrier.pathOf(fate.place, workDir), file.name);
  }

  const files: CarriedFile[] = [];
  for (const [path, place] of new Map(places.map((place) => [s.carrier.pathOf(place, workDir), place]))) {
    const file = await readCarried(place, path);
    if (file) files.push(file);
    assertAsPlanned(archives.get(path), file, mentions);
  }
  s.carrier.planned(files);
  const lockFile = await readCarried({ from: "workspace", path: join(stack.dir, LOCK_FILE) }, join(workDir, LOCK_FILE));
  return lockFile ? [...files, lockFile] : files;
}

function assertAsPlanned(archive: string | undefined, file: CarriedFile | undefined, { archives }: Mentions): void {
  if (!archive || (file && sha256(file.data) === archives.get(archive))) return;
  throw new UserError(
    `The archive ${quote(archive)} is no longer the one that the plan wrote: something else writes to that path too.`,
    "Give each archive of each stack an `output_path` of its own.",
  );
}

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packBundle } from "../../adapters/vault/bundle.js";
import { readCarried } from "../../adapters/vault/carried-files.js";
import type { Keyring } from "../../adapters/vault/keyring.js";
import { filesToCarry, NEVER_CARRIED } from "../../domain/plan/generated.js";
import { BUNDLE_FORMAT, type Manifest } from "../../domain/plan/manifest.js";
import { stringsIn, type Plan } from "../../domain/plan/parse.js";
import type { StackSession, Whereabouts } from "../engine/stack-session.js";
import type { Services } from "../services.js";

export interface Sealable {
  plan: Plan;
  json: string;
  where: Whereabouts;
  /** Files that the plan wrote where git does not look. */
  written: string[];
}

type Origin = Pick<Manifest, "holder" | "head" | "base"> & { session: StackSession };

export async function sealPlan(
  s: Services,
  { session, holder, head, base }: Origin,
  made: Sealable,
  keys: Keyring,
): Promise<Buffer> {
  const { stack } = session;
  const { root } = s.workspace;
  const engine = await session.engine();
  const named = stringsIn(made.plan);
  const generated = filesToCarry(await s.workspace.uncommitted(NEVER_CARRIED), stack, named, root);
  const lockFile = await readCarried("workspace", engine.workDir, [".terraform.lock.hcl"]);
  const files = [
    ...(await readCarried(
      "workspace",
      root,
      generated.filter((path) => !path.endsWith(".terraform.lock.hcl")),
    )),
    ...lockFile.map((file) => ({ ...file, path: join(stack.dir, file.path) })),
    ...(await readCarried("engine", engine.workDir, made.written)),
  ];
  const manifest = {
    format: BUNDLE_FORMAT,
    ...{ repository: s.slug, holder, stack: stack.name, head, base, inputs: stack.inputs },
    workspace: made.where.workspace,
    backend: made.where.backend,
    engine: `${engine.name} ${engine.version}`,
    root: [...named].some((text) => text.includes(root)) ? root : undefined,
    key: keys.fingerprintKey().id,
  } as const;
  return keys.seal(
    "plan",
    packBundle({ manifest, plan: await readFile(session.planFile), json: Buffer.from(made.json), files }),
  );
}

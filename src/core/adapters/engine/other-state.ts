// Reads a state that is not the stack's own, from a folder that declares nothing but that state's backend.
import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment, Finished } from "../process.js";
import { declarationOf, type Backend } from "./backend.js";
import type { Commands } from "./commands.js";

/** Runs `state pull` there, as the stack's engine and with its credentials. Returns `init`'s result if that fails. */
export async function pullOtherState(
  commands: Commands,
  backend: Backend,
  { scratch, env, workspace }: { scratch: string; env: Environment; workspace?: string },
): Promise<Finished> {
  const cwd = await mkdtemp(join(scratch, "state-"));
  await writeFile(join(cwd, "main.tf.json"), declarationOf(backend));
  const options = { cwd, env: { ...env, TF_WORKSPACE: workspace }, secret: true, elsewhere: true } as const;
  const init = await commands.attempt("init", ["-input=false", "-no-color"], options);
  return init.code === 0 ? commands.attempt("state pull", [], options) : init;
}

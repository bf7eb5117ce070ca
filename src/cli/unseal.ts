import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { Keyring } from "../core/adapters/vault/keyring.js";
import { UserError } from "../core/domain/user-error.js";

/** Writes what a sealed file holds to standard output: a state as JSON, a plan as a zip. */
export async function unseal(args: string[]): Promise<number> {
  const [file, ...surplus] = parseArgs({ args, allowPositionals: true }).positionals;
  if (file === undefined || surplus.length > 0)
    throw new UserError("`unseal` takes exactly one file.", "Run `planlock unseal FILE > OUTPUT`.");
  const keys = Keyring.from(process.env.PLANLOCK_KEY ?? "");
  if (!keys) throw new UserError("`PLANLOCK_KEY` is not set.", "Set it to the workflow's `encryption-key`.");

  const sealed = await readFile(file).catch((cause: unknown) => {
    throw new UserError(`Cannot read ${file}.`, "Give a `.sealed` file from an unzipped artifact.", { cause });
  });
  const { holds, data } = keys.unseal(sealed);
  if (holds === "plan" && process.stdout.isTTY)
    throw new UserError("This is a plan, which unseals to a zip.", `Run \`planlock unseal ${file} > plan.zip\`.`);
  process.stdout.write(data);
  return 0;
}

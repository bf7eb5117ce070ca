import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { zipSync } from "fflate";
import { ifAbsent } from "../core/adapters/absent.js";
import { Keyring } from "../core/adapters/vault/keyring.js";
import { joinPieces } from "../core/adapters/vault/pieces.js";
import { sha256 } from "../core/domain/digest.js";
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
  process.stdout.write(holds === "plan" ? await wholeZip(keys, data, dirname(file)) : data);
  return 0;
}

/** A plan's zip, with the entries whose pieces are in `folder`. */
async function wholeZip(keys: Keyring, zip: Buffer, folder: string): Promise<Uint8Array> {
  const { entries } = await joinPieces(keys, zip, async (file, digest) => {
    const piece = await readFile(join(folder, file)).catch(ifAbsent(undefined));
    return piece && sha256(piece) === digest ? piece : undefined;
  });
  return zipSync(entries, { level: 0 });
}

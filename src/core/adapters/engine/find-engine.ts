import { realpath, stat } from "node:fs/promises";
import { basename, delimiter } from "node:path";
import which from "which";
import * as z from "zod";
import { engineNameOf, exactly, wantedBy, type Wanted } from "../../domain/engine/version-choice.js";
import { isAtLeast, OLDEST, tooOld, type Release } from "../../domain/engine/versions.js";
import { documentIn } from "../../domain/json-document.js";
import { ENGINES, type EngineName, type Stack } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import { ProgramFailed, type Shell } from "../programs/shell.js";
import type { Installer } from "./installer.js";

export interface Found extends Release {
  program: string;
}

/**
 * Returns the engine on PATH if its version suits the stack. Otherwise installs one, first on the stack's PATH.
 * `planned` is the engine of a saved plan, as its manifest has it. That plan is applied however old its engine is.
 */
export async function findEngine(stack: Stack, shell: Shell, installer: Installer, planned?: string): Promise<Found> {
  const { name, wanted } = ofPlan(planned) ?? (await ofStack(stack, shell));
  const found = await provide(name, wanted, shell, installer);
  if (!planned && !isAtLeast(found.version, OLDEST[name])) throw tooOld(name, found.version);
  return found;
}

async function provide(name: EngineName, wanted: Wanted | undefined, shell: Shell, installer: Installer) {
  const present = await probe(shell, name);
  if (!(present instanceof UserError) && (wanted?.admits(present.version) ?? true)) return present;
  if (!wanted) throw present as UserError;

  const folder = await installer.install(name, wanted);
  shell.env = { ...shell.env, PATH: [folder, shell.env.PATH ?? []].flat().join(delimiter) };
  const installed = await probe(shell, name);
  if (installed instanceof UserError) throw installed;
  if (wanted.admits(installed.version)) return installed;
  throw new UserError(`${wanted.asked}, and what was installed is ${installed.version}.`, "Check `engine-mirror`.");
}

function ofPlan(planned = ""): { name: EngineName; wanted: Wanted } | undefined {
  const [word, version = ""] = planned.split(" ");
  const name = ENGINES.find((each) => each === word);
  return name && { name, wanted: exactly(version, `The saved plan needs ${planned}`) };
}

async function ofStack(stack: Stack, shell: Shell): Promise<{ name: EngineName; wanted?: Wanted }> {
  const found = await Promise.all(ENGINES.map((name) => locate(name, shell)));
  const onPath = ENGINES.filter((_, index) => found[index]);
  const name = engineNameOf(stack, onPath);
  return { name, wanted: wantedBy(stack, name) };
}

const locate = (name: EngineName, shell: Shell) => which(name, { path: shell.env.PATH, nothrow: true });

/**
 * Returns its error rather than throw:
 * a version manager's shim fails for a missing version, which planlock can install.
 */
async function probe(shell: Shell, name: EngineName): Promise<Found | UserError> {
  const program = await locate(name, shell);
  if (!program) {
    return new UserError(
      `\`${name}\` is not on PATH, and nothing says which version to install.`,
      "Set `engine.version` in `.github/planlock.yml`, or install it in a step before planlock's.",
    );
  }
  const binary = await identityOfBinary(name, program);
  // Another stack's failure may be due to its own environment, so this one then asks for itself.
  const earlier = binary ? versions.get(binary) : undefined;
  const known = earlier && (await earlier.catch(() => undefined));
  if (typeof known === "string") return { name, version: known, program };

  const asking = askVersion(shell, name, program);
  if (binary) versions.set(binary, asking);
  const version = await asking;
  return version instanceof UserError ? version : { name, version, program };
}

async function askVersion(shell: Shell, name: EngineName, program: string): Promise<string | UserError> {
  const env = { TF_CLI_ARGS: undefined, TF_CLI_ARGS_version: undefined };
  const { stdout, stderr } = await shell.attempt(program, ["version", "-json"], { env, secret: true });
  const Version = z.object({ terraform_version: z.string().regex(/^\d+\.\d+\.\d+([-+]|$)/) });
  const { data } = Version.safeParse(documentIn(stdout.toString()));
  return data?.terraform_version ?? new ProgramFailed(`\`${name} version -json\` gave no version.`, stderr);
}

/** Every supported engine is larger than this, and the programs that version managers put in its place are far smaller. */
const SMALLEST_ENGINE = 48 * 2 ** 20;

/** By `identityOfBinary`. */
const versions = new Map<string, Promise<string | UserError>>();

/**
 * A text that changes if a step replaces the program. Undefined for a shim or a wrapper, which may start another version
 * in each directory.
 */
async function identityOfBinary(name: EngineName, program: string): Promise<string | undefined> {
  const path = await realpath(program);
  const { size, ctimeMs } = await stat(path);
  return basename(path) === name && size >= SMALLEST_ENGINE ? `${path} ${size} ${ctimeMs}` : undefined;
}

import which from "which";
import * as z from "zod";
import { documentIn } from "../../domain/json-document.js";
import type { EngineName, Stack } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import { Engine } from "./engine.js";
import { ProgramFailed, type Shell } from "./shell.js";

const ENGINES: EngineName[] = ["terraform", "tofu"];

export async function findEngine(stack: Stack, shell: Shell): Promise<Engine> {
  const name = stack.engine.name ?? (await onlyOneOn(shell.env.PATH));
  const { stdout, stderr } = await shell.attempt(name, ["version", "-json"], { secret: true });
  const { data } = z.object({ terraform_version: z.string() }).safeParse(documentIn(stdout.toString()));
  if (!data) throw new ProgramFailed(`\`${name} version -json\` gave no version.`, stderr);

  const version = data.terraform_version;
  const wanted = stack.engine.version?.replace(/^v/, "") ?? "latest";
  if (wanted !== "latest" && !`${version}.`.startsWith(`${wanted}.`)) {
    throw new UserError(
      `The configuration asks for ${name} \`${wanted}\`, and PATH has ${version}.`,
      "Install that version in a step before planlock's.",
    );
  }
  return new Engine(name, version, stack, shell);
}

/** One engine can leave a state that the other no longer reads, so planlock never picks between them. */
async function onlyOneOn(path: string | undefined): Promise<EngineName> {
  const found = await Promise.all(ENGINES.map((name) => which(name, { path, nothrow: true })));
  const [name, other] = ENGINES.filter((_, index) => found[index]);
  if (name && !other) return name;
  throw name
    ? new UserError("Both `terraform` and `tofu` are on PATH.", "Choose one with the `engine` input.")
    : new UserError("Neither `terraform` nor `tofu` is on PATH.", "Install one in a step before planlock's.");
}

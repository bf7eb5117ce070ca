// Asks Terragrunt what a unit's configuration comes to, since only running it can tell.
import { mkdtemp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { Dependency, mayBeMocked, mockingOf, type Mocked } from "../../../domain/engine/mocks.js";
import { lastDocumentIn } from "../../../domain/json-document.js";
import { childOf, type Value } from "../../../domain/plan/values.js";
import type { Environment } from "../../process.js";
import { ProgramFailed } from "../shell.js";
import type { Terragrunt } from "./terragrunt.js";

const Rendered = z.object({
  terraform: z.object({ source: z.string().nullish() }).nullish(),
  dependency: z.record(z.string(), Dependency).nullish(),
  inputs: z.custom<Value>().default(null),
  ...{ iam_role: z.string().nullish(), iam_web_identity_token: z.string().nullish() },
});

export interface Unit {
  source?: string;
  /** With their absolute directories. */
  mocked: Mocked[];
  /** All of the configuration. It holds secrets in clear. */
  rendered: Value;
}

export async function readUnit(terragrunt: Terragrunt, env: Environment, scratch: string): Promise<Unit> {
  const { whole, terraform, dependency, iam_role, iam_web_identity_token } = await render(terragrunt, env);
  const unit = { source: terraform?.source ?? undefined, rendered: whole };
  const doubtful = Object.values(dependency ?? {})
    .filter(mayBeMocked)
    .map((block, index) => ({ block, name: `d${index}`, dir: resolve(terragrunt.unitDir, block.config_path) }));
  if (doubtful.length === 0) return { ...unit, mocked: [] };

  // A unit with the same dependencies and empty mocks gets their real outputs, in the way that this one does.
  const probe = {
    ...(iam_role && { iam_role: literal(iam_role), iam_web_identity_token: literal(iam_web_identity_token ?? "") }),
    dependency: Object.fromEntries(
      doubtful.map(({ name, dir }) => [name, { config_path: literal(dir), mock_outputs: {} }]),
    ),
    inputs: Object.fromEntries(doubtful.map(({ name }) => [name, `\${dependency.${name}.outputs}`])),
  };
  const folder = await mkdtemp(join(scratch, "probe-"));
  await writeFile(join(folder, "terragrunt.hcl.json"), JSON.stringify(probe));
  const { inputs } = await render(terragrunt, { ...env, TG_CONFIG: undefined, TG_WORKING_DIR: undefined }, folder);
  const mocked = doubtful.flatMap(({ block, name, dir }) => {
    const mocking = mockingOf(block, childOf(inputs, name));
    return mocking ? { dir, ...mocking } : [];
  });
  return { ...unit, mocked };
}

const literal = (text: string) => text.replace(/([$%])\{/g, "$1$1{");

async function render(terragrunt: Terragrunt, env: Environment, cwd?: string) {
  const { code, stdout, stderr } = await terragrunt.ask(["render", "--format=json"], { env, cwd });
  const whole = lastDocumentIn(stdout.toString()) as Value;
  const { data } = Rendered.safeParse(whole);
  if (code !== 0 || !data) throw new ProgramFailed("`terragrunt render` could not read the unit.", stderr);
  return { ...data, whole };
}

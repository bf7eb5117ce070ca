import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { documentIn } from "../../domain/json-document.js";
import { ifAbsent } from "../absent.js";

/** The backend as `init` configured it. Its settings hold secrets. */
const Backend = z.object({ type: z.string(), config: z.record(z.string(), z.unknown()) });
export type Backend = z.infer<typeof Backend>;
const Initialised = z.object({ backend: Backend });

/** Undefined where the configuration has no backend block. */
export async function backendIn(workDir: string): Promise<Backend | undefined> {
  const text = await readFile(join(workDir, ".terraform/terraform.tfstate"), "utf8").catch(ifAbsent(""));
  return Initialised.safeParse(documentIn(text)).data?.backend;
}

/** A file that declares the backend, in the engines' JSON syntax. */
export const declarationOf = ({ type, config }: Backend): string =>
  JSON.stringify({ terraform: { backend: { [type]: config } } }, (_, value: unknown) => value ?? undefined);

/** In the native syntax, since configurations look for their own data with patterns such as `*.json`. */
export const localBackendIn = (folder: string): string => `terraform {
  backend "local" {
    path          = ${JSON.stringify(join(folder, "default.tfstate"))}
    workspace_dir = ${JSON.stringify(folder)}
  }
}
`;

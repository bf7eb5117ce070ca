// Terragrunt adds arguments and variables, mixes its hooks' output into the engine's, and can hide a failure. So it is
// given this relay in the engine's place, which runs the engine and writes down what really happened.
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { documentIn } from "../../../domain/json-document.js";
import type { Environment } from "../../process.js";

/** Tells planlock's own command from those that Terragrunt runs for itself. The engine never sees it. */
export const OWN = "-planlock=own";

/** Marks a folder in which planlock has selected a workspace, which is no dependent's business. */
const MARK = ".terraform/planlock";

const SCRIPT = `
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { PLANLOCK_RELAY, ...env } = process.env;
const { engine, record, remove, workspace, dependencyWorkspace, initialised } = JSON.parse(PLANLOCK_RELAY);
const given = process.argv.slice(2);
const own = given.includes("${OWN}");
// Terragrunt means to give a saved plan no variables, but older versions do. Its arguments come first.
const isStray = (arg, at) =>
  given[0] === "apply" &&
  at < given.indexOf("${OWN}") &&
  (/^--?var(-file)?(=|$)/.test(arg) || /^--?var(-file)?$/.test(given[at - 1]));
const args = given.filter((arg, at) => arg !== "${OWN}" && !isStray(arg, at));

if (own) {
  if (env.TF_WORKSPACE === dependencyWorkspace) delete env.TF_WORKSPACE;
  if (workspace) env.TF_WORKSPACE = workspace;
  env.TF_DATA_DIR = ".terraform";
  for (const file of remove) fs.rmSync(file, { force: true });
  fs.mkdirSync(".terraform", { recursive: true });
  fs.writeFileSync("${MARK}", "");
} else if (process.cwd() === initialised) {
  if (args[0] === "init") process.exit(0);
} else if (fs.existsSync("${MARK}")) {
  env.TF_WORKSPACE ||= "default";
}

const note = (code) => own && fs.writeFileSync(record, JSON.stringify({ dir: process.cwd(), args, env, code }));
note(null);
const child = spawn(engine, args, { env, stdio: "inherit" });
// The engine gets the interrupt from its process group, and a second one would make it stop without saving.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => child.kill());
child.on("exit", (code) => {
  note(code);
  process.exit(code ?? 1);
});
`;

/** It holds secrets in clear. */
const Call = z.object({
  dir: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  code: z.number().nullable(),
});
export type Call = z.infer<typeof Call>;

export interface RelaySettings {
  /** Files to remove before planlock's own command. */
  remove: string[];
  /** The `TF_WORKSPACE` of that command. */
  workspace?: string;
  /** The `TF_WORKSPACE` that Terragrunt is given, which is meant for the dependencies alone. */
  dependencyWorkspace?: string;
  /** The folder that planlock has initialised, where Terragrunt's own `init` would undo that. */
  initialised?: string;
}

export class Relay {
  private constructor(
    private readonly engine: string,
    private readonly script: string,
    private readonly record: string,
  ) {}

  static async write(folder: string, name: string, engine: string): Promise<Relay> {
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, "package.json"), '{ "type": "commonjs" }');
    await writeFile(join(folder, name), `#!${process.execPath}${SCRIPT}`, { mode: 0o700 });
    return new Relay(engine, join(folder, name), join(folder, "call.json"));
  }

  envFor(settings: RelaySettings): Environment {
    const { engine, record } = this;
    return { TG_TF_PATH: this.script, PLANLOCK_RELAY: JSON.stringify({ ...settings, engine, record }) };
  }

  /** planlock's own command, if Terragrunt has run it since the last time. */
  async takeCall(): Promise<Call | undefined> {
    const text = await readFile(this.record, "utf8").catch(() => "");
    await rm(this.record, { force: true });
    return Call.safeParse(documentIn(text)).data;
  }
}

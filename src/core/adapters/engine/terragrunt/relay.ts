// Terragrunt adds arguments and variables, mixes its hooks' output into the engine's, and can hide a failure. So it is
// given this relay in the engine's place, which runs the engine and writes down what really happened.
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { documentIn } from "../../../domain/json-document.js";
import { ifAbsent } from "../../absent.js";
import type { Environment } from "../../process.js";

/** Tells planlock's own command from those that Terragrunt runs for itself. The engine never sees it. */
export const OWN = "-planlock=own";

const HIDDEN = "-planlock-argument=";

/**
 * Terragrunt prints a failed command's arguments.
 * So each `-var` is replaced by its index, and the relay restores it.
 */
export const hidingVariables = (args: string[]): string[] =>
  args.map((arg, at) => (/^--?var(=|$)/.test(arg) || /^--?var$/.test(args[at - 1] ?? "") ? HIDDEN + String(at) : arg));

/**
 * Marks a folder in which planlock has selected a workspace.
 * A dependent unit must not read its outputs from that workspace.
 */
const MARK = ".terraform/planlock";

const SCRIPT = `
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { PLANLOCK_RELAY, ...env } = process.env;
const { engine, record, outputs, states, pullsStates, remove, ownArgs, workspace, workspaces, initialised, copy, answers, answered } = JSON.parse(PLANLOCK_RELAY);
const given = process.argv.slice(2);
const own = given.includes("${OWN}");
const unhide = (arg) => (arg.startsWith("${HIDDEN}") ? ownArgs[arg.slice("${HIDDEN}".length)] : arg);
let args = given.filter((arg) => arg !== "${OWN}").map(unhide);

// For a forecast, the outputs of an upstream unit are its planned ones. Its state may not exist yet.
const isIn = (dir) => process.cwd() === dir || process.cwd().startsWith(dir + "/.terragrunt-cache/");
const answer = !own && answers && JSON.parse(fs.readFileSync(answers, "utf8")).find(({ dir }) => isIn(dir));
if (answer && args[0] === "init") process.exit(0);
const isAnswered = answer && args[0] === "output" && args.includes("-json");
if (isAnswered) fs.appendFileSync(answered, answer.stack + "\\0");

if (own && args[0] === "apply") {
  // Terragrunt means to give a saved plan no variables, but leaves whole ones, or the value of a "-var" that it removed.
  const added = given.slice(1, given.indexOf("${OWN}"));
  const isValue = (at) => /^--?(parallelism|lock-timeout|state|state-out|backup|target|exclude|replace)$/.test(added[at - 1]);
  const isOption = (arg, at) => (arg.startsWith("-") ? !/^--?var(-file)?(=|$)/.test(arg) : isValue(at));
  args = ["apply", ...added.filter(isOption), ...ownArgs];
}

if (own) {
  if (env.TF_WORKSPACE === workspaces.unit) delete env.TF_WORKSPACE;
  if (workspace) env.TF_WORKSPACE = workspace;
  env.TF_DATA_DIR = ".terraform";
  for (const file of remove) fs.rmSync(file, { force: true });
  fs.mkdirSync(".terraform", { recursive: true });
  fs.writeFileSync("${MARK}", "");
} else if (process.cwd() === initialised) {
  if (args[0] === "init") process.exit(0);
} else {
  if (env.TF_WORKSPACE === workspaces.unit && workspaces.dependencies !== workspaces.unit) delete env.TF_WORKSPACE;
  if (fs.existsSync("${MARK}")) env.TF_WORKSPACE ||= "default";
}

// The engine writes only the last "-out", which is planlock's, and the unit's hooks may read the unit's own.
function copyPlan() {
  const files = args.flatMap((arg, at) => (/^--?out$/.test(args[at - 1]) ? arg : (/^--?out=(.+)/s.exec(arg)?.[1] ?? [])));
  const plan = files.pop();
  if (plan && fs.existsSync(plan)) for (const file of files) fs.cpSync(plan, file);
}

const began = Date.now();
const note = (code) =>
  own && fs.writeFileSync(record, JSON.stringify({ dir: process.cwd(), args, env, code, span: { began, ended: Date.now() } }));
note(null);
// Terragrunt reads a dependency's outputs, and drops their sensitive marks. So planlock gets a copy.
const readsOutputs = !own && args[0] === "output" && args.includes("-json");
const printed = isAnswered ? [Buffer.from(answer.json)] : [];
if (isAnswered) finish(0);
else {
  const stdio = ["inherit", readsOutputs ? "pipe" : "inherit", "inherit"];
  const child = spawn(engine, args, { env, stdio, cwd: own ? copy : undefined });
  child.stdout?.on("data", (chunk) => printed.push(chunk));
  // The engine gets the interrupt from its process group, and a second one would make it stop without saving.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => child.kill());
  child.on("close", finish);
}

function finish(code) {
  note(code);
  if (own) copyPlan();
  if (!readsOutputs) process.exit(code ?? 1);
  fs.appendFileSync(outputs, Buffer.concat([...printed, Buffer.of(0)]));
  if (pullsStates) {
    const { status, stdout } = spawnSync(engine, ["state", "pull"], { env, maxBuffer: Infinity });
    fs.appendFileSync(states, (status === 0 ? stdout : "failed") + "\\0");
  }
  process.stdout.write(Buffer.concat(printed), () => process.exit(code ?? 1));
}
`;

/** The relay's record of one run of the engine. It holds secrets in clear. */
const Call = z.object({
  dir: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  code: z.number().nullable(),
  span: z.object({ began: z.number(), ended: z.number() }),
});
export type Call = z.infer<typeof Call>;

export interface Workspaces {
  /** Terragrunt's own `TF_WORKSPACE`, which the unit's configuration and hooks may read. */
  unit: string;
  /** The workspace in which the dependencies' outputs are read: the unit's, or the default one. */
  dependencies: string;
}

export interface RelaySettings {
  /** Files to remove before planlock's own command. */
  remove: string[];
  /** The arguments that planlock gave its own command. */
  ownArgs?: string[];
  /** The `TF_WORKSPACE` of planlock's own command. */
  workspace?: string;
  workspaces: Workspaces;
  /** Keeps a copy of each state whose outputs Terragrunt reads. */
  pullsStates?: boolean;
  /**
   * The folder that planlock has initialised.
   * The relay skips Terragrunt's own `init` there, which would undo planlock's.
   */
  initialised?: string;
  /** The folder in which planlock's own command is to run, in the place of Terragrunt's. */
  copy?: string;
}

/** What `output -json` is to print for the unit in `dir`, which is a real path. */
export interface Answer {
  stack: string;
  dir: string;
  json: string;
}

export class Relay {
  private readonly record: string;
  private readonly outputs: string;
  private readonly states: string;
  private readonly answered: string;
  private answers: string | undefined;

  private constructor(
    private readonly engine: string,
    private readonly folder: string,
    private readonly name: string,
  ) {
    this.record = join(folder, "call.json");
    this.outputs = join(folder, "outputs");
    this.states = join(folder, "states");
    this.answered = join(folder, "answered");
  }

  static async write(folder: string, name: string, engine: string): Promise<Relay> {
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, "package.json"), '{ "type": "commonjs" }');
    await writeFile(join(folder, name), `#!${process.execPath}${SCRIPT}`, { mode: 0o700 });
    return new Relay(engine, folder, name);
  }

  envFor(settings: RelaySettings): Environment {
    const { engine, record, outputs, states, answers, answered } = this;
    return {
      TG_TF_PATH: join(this.folder, this.name),
      PLANLOCK_RELAY: JSON.stringify({ ...settings, engine, record, outputs, states, answers, answered }),
    };
  }

  /** Gives these answers from now on. Returns the stacks for which an earlier answer was asked. */
  async answer(answers: Answer[]): Promise<string[]> {
    const file = join(this.folder, "answers.json");
    await writeFile(file, JSON.stringify(answers), { mode: 0o600 });
    this.answers = answers.length > 0 ? file : undefined;
    return takeCopies(this.answered);
  }

  /** Reads and deletes the copies of what `output -json` has printed for Terragrunt. They hold secrets in clear. */
  takeOutputs(): Promise<string[]> {
    return takeCopies(this.outputs);
  }

  /** Likewise for what `state pull` has printed. A pull that failed gives a text that is no state. */
  takeStates(): Promise<string[]> {
    return takeCopies(this.states);
  }

  /** Reads and deletes the record of planlock's own command. Undefined if Terragrunt did not run that command. */
  async takeCall(): Promise<Call | undefined> {
    const text = await readFile(this.record, "utf8").catch(ifAbsent(""));
    await rm(this.record, { force: true });
    return Call.safeParse(documentIn(text)).data;
  }
}

async function takeCopies(file: string): Promise<string[]> {
  const text = await readFile(file, "utf8").catch(ifAbsent(""));
  await rm(file, { force: true });
  return text.split("\0").filter((copy) => copy.trim() !== "");
}

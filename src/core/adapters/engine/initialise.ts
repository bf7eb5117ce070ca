// Runs `init`, and opens the stack's state. For a plan it creates no state, so that a read-only role suffices.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { addedTo, argumentsIn, without } from "../../domain/config/arguments.js";
import { couldNotCreateState, lacksWorkspace } from "../../domain/engine/missing-state.js";
import { STAND_IN } from "../../domain/plan/generated.js";
import { quote } from "../../domain/text/quoting.js";
import type { Environment } from "../process.js";
import { LEFT_BEHIND, type Launched } from "../programs/launcher.js";
import { ProgramFailed } from "../programs/shell.js";
import { backendIn, localBackendIn, type Backend } from "./backend.js";
import type { Commands } from "./commands.js";
import { pullOtherState } from "./other-state.js";

export const QUIET = ["-input=false", "-no-color"];

export interface InitOrder {
  workspace: string;
  args: string[];
  env: Environment;
  /** Whether a state that does not exist may be created. */
  mayCreate: boolean;
  /** A private folder outside the workspace. */
  scratch: string;
}

export interface Initialised {
  /** Undefined where the configuration has no backend block. */
  backend: Backend | undefined;
  /** The state does not exist, and an empty local one stands in for it. */
  stateless: boolean;
  /** Initialises the directory again, on an empty local state. Returns that state's path. */
  standIn: () => Promise<string>;
}

export async function initialise(commands: Commands, order: InitOrder): Promise<Initialised> {
  const { workspace, env, mayCreate } = order;
  await removeStandIn(commands);
  commands.workspace = undefined;
  const given = argumentsIn({ ...commands.shell.env, ...env }, "TF_CLI_ARGS");
  const args = ["init", ...given, ...QUIET, ...commands.variablesFor("init"), ...order.args];

  let init = await commands.launch(args, { env, workspace: env.TF_WORKSPACE, afresh: true });
  commands.learnVariables([...addedTo("init", init.env), ...init.args]);
  // Some backends need `TF_WORKSPACE` at `init`, and others refuse a workspace that they lack.
  // So the variable is set only for a second try.
  if (init.code !== 0 && workspace !== "default") {
    commands.workspace = workspace;
    init = await commands.launch(args, { env });
  }
  // Later commands keep a workspace that Terragrunt chose. A step's own `TF_WORKSPACE` holds for that step alone.
  if (init.env.TF_WORKSPACE !== env.TF_WORKSPACE) commands.workspace = init.env.TF_WORKSPACE;
  const opened = { backend: await backendIn(commands.launcher.workDir), standIn: () => standIn(commands, order, init) };
  const { backend } = opened;

  if (init.code !== 0) {
    const isMissing = couldNotCreateState(init.stderr) || lacksWorkspace(init.stderr, commands.workspace ?? workspace);
    if (mayCreate || !isMissing || !backend) throw commands.failed("init", init.stderr);
  } else if (workspace === "default" || commands.workspace || (await select(commands, order))) {
    return { ...opened, stateless: false };
  } else if (mayCreate) {
    await commands.succeed("workspace new", ["-no-color", workspace], { env: { ...env, TF_WORKSPACE: undefined } });
    return { ...opened, stateless: false };
  }
  if (backend?.type === "s3") await assertAbsentFromS3(commands, order, backend);
  await opened.standIn();
  return { ...opened, stateless: true };
}

/** Selects the workspace. Returns false if the backend does not list it. */
async function select(commands: Commands, { workspace, env }: InitOrder): Promise<boolean> {
  const options = { env: { ...env, TF_WORKSPACE: undefined } };
  const { code, stdout, stderr } = await commands.attempt("workspace select", ["-no-color", workspace], options);
  if (code === 0) return true;
  if (lacksWorkspace(stdout.toString() + stderr, workspace)) return false;
  throw commands.failed("workspace select", stderr);
}

/**
 * If S3 denies the listing, the engines list no workspace and report no error.
 * So this reads the state's key directly.
 */
async function assertAbsentFromS3(commands: Commands, order: InitOrder, { type, config }: Backend): Promise<void> {
  const workspace = commands.workspace ?? order.workspace;
  const key = [config.workspace_key_prefix ?? "env:", workspace, config.key].filter(Boolean).join("/");
  const { scratch, env } = order;
  const { code, stdout, stderr } = await pullOtherState(
    commands,
    { type, config: { ...config, key } },
    { scratch, env },
  );
  if (code === 0 && !/"lineage":\s*"[^"]/.test(stdout.toString())) return;
  throw new ProgramFailed(
    `The backend does not list the workspace ${quote(workspace)}, and this job cannot show that it has no state.`,
    stderr,
    `Let the job's role list the bucket, and read ${quote(key)}.`,
  );
}

/** The local state is in a workspace of the same name. */
async function standIn(commands: Commands, order: InitOrder, init: Launched): Promise<string> {
  const { workDir } = commands.launcher;
  const workspace = commands.workspace ?? order.workspace;
  const folder = await mkdtemp(join(order.scratch, "state-"));
  await writeFile(join(workDir, STAND_IN), localBackendIn(folder));
  for (const file of LEFT_BEHIND) await rm(join(workDir, file), { force: true });

  commands.workspace = undefined;
  const options = { env: { ...order.env, TF_WORKSPACE: undefined } };
  const args = without([...addedTo("init", init.env), ...init.args.slice(1)], ["backend-config"]);
  await commands.succeed("init", args, options);
  if (workspace === "default") return join(folder, "default.tfstate");
  await commands.succeed("workspace new", ["-no-color", workspace], options);
  return join(folder, workspace, "terraform.tfstate");
}

export const removeStandIn = ({ launcher }: Commands): Promise<void> =>
  rm(join(launcher.workDir, STAND_IN), { force: true });

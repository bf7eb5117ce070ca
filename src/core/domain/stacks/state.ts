import { backendIdentity } from "./backend.js";
import type { Code } from "./code.js";
import { allSteps, type Declaration } from "./declaration.js";
import { evaluate, settingsOf } from "./hcl/evaluate.js";
import { asText, isKnownText, UNKNOWN, type Fields } from "./hcl/value.js";
import { backendBlock, backendType } from "./module.js";
import { absolute, locate } from "./paths.js";
import { backendOf, localSourcesOf, steersState } from "./terragrunt/settings.js";
import type { Tree } from "./tree.js";

export interface Backend {
  type: string;
  settings: Fields;
}

export interface State {
  /** Where the code says that the state is. Others who read it there depend on this stack. */
  address?: string;
  /** The address, if nothing that runs could move it. */
  identity?: string;
  missingBackendConfig: boolean;
}

/** Variables that choose a state, or fill in a backend. */
const STEERING = /^(TF_CLI_ARGS(_init)?|TF_WORKSPACE|TF_CLOUD_\w+|AWS_(ENDPOINT_URL\w*|S3_ENDPOINT))$/;

export function stateOf(code: Code, declaration: Declaration): State {
  const { dir, workspace, backendConfig, env, engine } = declaration.stack;
  const unit = code.unit(dir);
  const { sources, scope } = code.module((unit && localSourcesOf(code.tree, unit)[0]) ?? dir, dir);
  const block = backendBlock(sources, engine.name);
  const written =
    (unit && backendOf(code.tree, unit)) ?? (block && { type: backendType(block), settings: settingsOf(block, scope) });
  if (!written) {
    return {
      address: unit ? undefined : addressOf({ type: "local", settings: {} }, dir, workspace),
      missingBackendConfig: false,
    };
  }

  const given = backendConfig.map((value) => settingsIn(code.tree, dir, value));
  const settings = given.reduce<Fields>((all, more) => ({ ...all, ...more }), written.settings);
  const address = given.includes(undefined) ? undefined : addressOf({ ...written, settings }, dir, workspace);

  const steps = allSteps(declaration);
  const steered = mayBeSteered(declaration) || (unit !== undefined && steersState(unit));
  const fillable =
    steered ||
    backendConfig.length > 0 ||
    Boolean(unit?.unopened.length) ||
    steps.some((step) => step.type === "env" || (step.type === "init" && Object.keys(step.env).length > 0)) ||
    Object.keys(env).some((name) => /^(TF_HTTP_|PG)/.test(name));
  const isEmpty = Object.keys(written.settings).length === 0 && written.type !== "local" && isKnownText(written.type);
  return { address, identity: steered ? undefined : address, missingBackendConfig: isEmpty && !fillable };
}

/** A local path is made absolute, so that two directories can be seen to mean one file. */
export function addressOf({ type, settings }: Backend, dir: string, workspace: string): string | undefined {
  if (type !== "local") return backendIdentity(type, settings, workspace);
  const inWorkspace = `${asText(settings.workspace_dir ?? "terraform.tfstate.d")}/${workspace}/terraform.tfstate`;
  const path = workspace === "default" ? asText(settings.path ?? "terraform.tfstate") : inWorkspace;
  const inside = locate(dir, path);
  return backendIdentity(type, { path: inside === undefined ? path : absolute(inside) }, "default");
}

/** Splits `name=value`. As for the engines, anything without `=` is a file. */
export function asSetting(backendConfig: string): [name: string, value: string] | undefined {
  const at = backendConfig.indexOf("=");
  return at < 0 ? undefined : [backendConfig.slice(0, at).trim(), backendConfig.slice(at + 1)];
}

/** Undefined for a file that git does not have, or that cannot be read. */
function settingsIn(tree: Tree, dir: string, backendConfig: string): Fields | undefined {
  const [name, value] = asSetting(backendConfig) ?? [];
  if (name === undefined || value === undefined) {
    const hcl = tree.hcl(locate(dir, backendConfig) ?? "");
    return hcl && !hcl.broken ? settingsOf(hcl, { names: {} }) : undefined;
  }
  if (!value.startsWith("{")) return { [name]: value };
  return { [name]: evaluate(tree.parse(`x = ${value}`, "native").attributes.get("x"), { names: {} }) ?? UNKNOWN };
}

function mayBeSteered(declaration: Declaration): boolean {
  const steps = allSteps(declaration);
  const runs = steps.some(({ type }) => type === "run");
  const steers = (env: Record<string, string>) => Object.keys(env).some((name) => STEERING.test(name));
  return (
    steers(declaration.stack.env) ||
    steps.some((step) => {
      // Any variable may reach the backend through a command.
      if (step.type === "env") return step.method === "source" || STEERING.test(step.name) || runs;
      if (step.type === "oidc") return false;
      if (step.type === "run") return step.cmd.some((word) => /backend|\bworkspace\b/.test(word));
      return steers(step.env) || (step.type === "init" && step.extra_args.some((arg) => /backend|\$/.test(arg)));
    })
  );
}

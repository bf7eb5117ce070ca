// The files that the team writes, and the stacks that they mean. A tree is an object of texts by path.
import { basename, dirname } from "node:path/posix";
import { NO_PREFIX } from "../engine/cloud.js";

export const CONFIG = ".github/planlock.yml";
export const MODULE = "modules/shared";

const block = (header, ...lines) => `${header} {\n${lines.map((line) => line && `  ${line}`).join("\n")}\n}\n`;
const nested = (header, ...lines) => [`${header} {`, ...lines.map((line) => `  ${line}`), "}"];

/** Without a `prefix`, which is an expression, `-backend-config` must give one. */
export const backend = (prefix) =>
  block("terraform", ...nested('backend "gcs"', 'bucket = "state"', ...(prefix ? [`prefix = ${prefix}`] : [])));

/** Discovery cannot tell which state this opens. */
export const backendByVariable = (state) => `${variable("state", `default = "${state}"`)}\n${backend("var.state")}`;

export const variable = (name, setting) => block(`variable "${name}"`, setting);

export const resource = (name, input) => block(`resource "terraform_data" "${name}"`, `input = ${input}`);

export const failingResource = (name, argument) =>
  block(`resource "terraform_data" "${name}"`, ...nested('provisioner "local-exec"', `command = "false ${argument}"`));

export const output = (value) => block('output "shared"', `value = "${value}"`);

export const SECRET = "SECRET-${terraform_data.seed.id}";
export const secretOutput = `resource "terraform_data" "seed" {}\n\n${block('output "password"', `value     = "${SECRET}"`, "sensitive = true")}`;

/** An output that is not known before its apply, and is no secret. */
export const unknownOutput = (tag) =>
  `resource "terraform_data" "source_${tag}" {}\n\n${output(`out-\${terraform_data.source_${tag}.id}`)}`;

/**
 * An object that copies another state's output. If it `isReplaced`, each new value replaces it. It `relays` that `value`,
 * or its own `id`, as an output of its own name.
 */
export function reader(name, state, output, { isReplaced, relays } = {}) {
  const value = `data.terraform_remote_state.${name}.outputs.${output}`;
  const relayed = { value, id: `terraform_data.${name}.id` }[relays];
  return [
    block(
      `data "terraform_remote_state" "${name}"`,
      'backend = "gcs"',
      `config  = { bucket = "state", prefix = "${state}" }`,
    ),
    isReplaced
      ? block(`resource "terraform_data" "${name}"`, `input            = ${value}`, `triggers_replace = ${value}`)
      : resource(name, value),
    ...(relayed ? [block(`output "${name}"`, `value = ${relayed}`)] : []),
  ].join("\n");
}

export const moduleCall = (dir) => block('module "shared"', `source = "${dir.replace(/[^/]+/g, "..")}/${MODULE}"`);

/** The configuration is written as JSON, which is YAML too. */
/** A directory with var files of this form has a stack for each. One glob says so, wherever the directory moves. */
export const SITES = {
  combine_dirs: true,
  dirs: {
    "**/site_*.tfvars": {
      variants_from: { var_files: "site_*.tfvars", workspace: "default" },
      backend_config: { prefix: "${VARIANT}" },
    },
  },
};

export const sitesIn = (files, dir) => pathsIn(files, dir, /site_\w+\.tfvars$/);

export const configOf = (files) => JSON.parse(files[CONFIG]);

export function configure(files, change) {
  const config = configOf(files);
  change(config);
  files[CONFIG] = `${JSON.stringify(config, null, 2)}\n`;
}

export const dirsOf = (files) =>
  Object.keys(files).flatMap((path) => (basename(path) === "backend.tf" ? dirname(path) : []));

export const pathsIn = (files, dir, pattern = /./) =>
  Object.keys(files).filter((path) => dirname(path) === dir && pattern.test(basename(path)));

/** Undefined where the configuration or the workflow names the state. */
export const stateIn = (files, dir) => /(?:prefix|default) = "(.+)"/.exec(files[`${dir}/backend.tf`])?.[1];

/** The dirs whose states this one reads. */
export const upstreamOf = (files, dir) =>
  dirsOf(files).filter((other) =>
    pathsIn(files, dir, /^reads_/).some((path) => files[path].includes(`prefix = "${stateIn(files, other)}"`)),
  );

/** The dirs whose states this one reads, itself or through others. */
export function allUpstreamOf(files, dir) {
  const all = new Set(upstreamOf(files, dir));
  for (const each of all) for (const earlier of upstreamOf(files, each)) all.add(earlier);
  return [...all];
}

export const outputsIn = (files, dir) =>
  pathsIn(files, dir, /\.tf$/).flatMap((path) => /^output "(\w+)"/m.exec(files[path])?.[1] ?? []);

export const stepsOf = (config, dir) => config.workflows?.find(({ tag_query }) => tag_query === `dir:${dir}`);

/** Each stack as `{ name, dir, state, varFile, earlier }`. `earlier` is the state that must have its code first. */
export function stacksOf(files, workflows) {
  const scoped = workflows.filter(({ inputs }) => inputs?.["working-directory"]);
  if (scoped.length > 0)
    return scoped.map(({ inputs: { "working-directory": dir, "var-files": varFile, "backend-config": setting } }) => ({
      ...{ name: dir, dir, varFile },
      state: setting?.slice("prefix=".length) ?? stateIn(files, dir),
    }));
  const { dirs = {}, promotion = [] } = configOf(files);
  return dirsOf(files).flatMap((dir) => {
    const { environments, promote_from: from } = dirs[dir] ?? {};
    const sibling = dirsOf(files).find((other) => other === promotion[promotion.indexOf(dir) - 1]);
    const first = from ? from.slice("dir:".length) : sibling;
    const sites = sitesIn(files, dir).map((path) => basename(path, ".tfvars"));
    if (sites.length > 0)
      return sites.map((state) => ({ name: `${dir}@${state}`, dir, state, varFile: `${state}.tfvars` }));
    if (!environments)
      return {
        name: dir,
        dir,
        state: stateIn(files, dir) ?? NO_PREFIX,
        earlier: first && stateIn(files, first),
      };
    const states = Object.values(environments).map(({ backend_config }) => backend_config.prefix);
    return Object.keys(environments).map((name, at) => ({
      name: `${dir}@${name}`,
      dir,
      state: states[at],
      earlier: states[at - 1],
    }));
  });
}

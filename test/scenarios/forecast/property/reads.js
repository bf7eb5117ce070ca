// The ways in which a stack gets an upstream's outputs.
import { during } from "./edits.js";
import { TYPES } from "./values.js";

const source = (name, address, repeat = "") => `data "terraform_remote_state" "${name}" {
  ${repeat}
  backend = "http"
  config  = { address = "${address}" }
}
`;

/** Each gives its code, the expression for the outputs, and any files of a child module. */
const STATE_READS = [
  (name, at) => [source(name, at(name)), `data.terraform_remote_state.${name}.outputs`],
  (name, at) => [
    `${source(name, at(name))}locals {\n  ${name} = data.terraform_remote_state.${name}.outputs\n}\n`,
    `local.${name}`,
  ],
  (name, at) => [source(name, at(name), "count = 1"), `data.terraform_remote_state.${name}[0].outputs`],
  (name, at) => [
    source(name, at("${each.key}"), `for_each = toset(["${name}"])`),
    `data.terraform_remote_state.${name}["${name}"].outputs`,
  ],
  (name, at) => [
    `module "${name}" {\n  source = "./${name}"\n}\n`,
    `module.${name}.all`,
    {
      [`${name}/main.tf`]: `${source("it", at(name))}output "all" {\n  value = data.terraform_remote_state.it.outputs\n}\n`,
    },
  ],
];

const FALLBACK = '"absent"';

/** An output that comes or goes is read with a fallback, or else only by the version of the code that has it. */
function take(dice, outputs, { name, ...output }) {
  const code = `${outputs}.${name}`;
  if (!output.life || output.shape !== "text" || dice.chance(0.5)) return { ...output, code };
  return { ...output, life: undefined, code: `try(${code}, ${FALLBACK})` };
}

export function readState(dice, upstream, addressOf) {
  const [code, outputs, files] = dice.pick(STATE_READS)(upstream.name, addressOf);
  // A stack that the pull request adds can be read only by the pull request's code.
  const life = upstream.isNew ? "added" : undefined;
  const values = upstream.outputs.map((output) => take(dice, outputs, output));
  return {
    code: during(life, code),
    files: Object.fromEntries(Object.entries(files ?? {}).map(([path, text]) => [path, during(life, text)])),
    values: values.map((value) => ({ ...value, life: life ?? value.life })),
  };
}

/** `dependency` and `inputs` are for the unit's own file. */
export function readDependency(dice, upstream) {
  const given = upstream.outputs.map((output) => {
    const value = take(dice, `dependency.${upstream.name}.outputs`, output);
    return { ...value, life: upstream.isNew ? "added" : value.life, input: `${upstream.name}_${output.name}` };
  });
  const declare = ({ input, shape, secret }) =>
    `variable "${input}" {\n  type      = ${TYPES[shape]}\n  sensitive = ${!!secret}\n}\n`;
  const dependency = `dependency "${upstream.name}" {\n  config_path = "../${upstream.name}"\n}\n`;
  return {
    code: given.map((value) => during(value.life, declare(value))).join(""),
    dependency: during(upstream.isNew && "added", dependency),
    inputs: given.map(({ life, input, code }) => during(life, `  ${input} = ${code}\n`)).join(""),
    values: given.map(({ input, ...value }) => ({ ...value, code: `var.${input}` })),
  };
}

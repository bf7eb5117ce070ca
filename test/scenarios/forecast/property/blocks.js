// Random resources and outputs.
import { during, edit } from "./edits.js";
import { asText, compose, derive, literal, repetitionsOver, TYPES } from "./values.js";

export const resource = (name, ...lines) => `resource "terraform_data" "${name}" {\n  ${lines.join("\n  ")}\n}\n`;

export const output = (name, { code, secret }) =>
  `output "${name}" {\n  value     = ${code}\n  sensitive = ${!!secret}\n}\n`;

/** The files that `use` and the functions of values.js need beside a stack's own. */
export const SUPPORT = {
  "note.tftpl": "note ${text}",
  "holder/main.tf": `variable "value" {}\n${resource("held", "triggers_replace = var.value")}`,
};

const attribute = (name, key, { secret } = {}) => ({
  ...{ shape: "text", open: true, secret },
  code: `terraform_data.${name}.${key}`,
});

/** Resources that read nothing. The pull request replaces the first, updates the second and leaves the third. */
export function origins(isEdited) {
  const changing = (before, after) => (isEdited ? edit(before, after) : before);
  const lines = {
    replaced: ['input = "steady-input"', `triggers_replace = ${changing("1", "2")}`],
    updated: [`input = ${changing('"earlier-input"', '"later-input"')}`],
    kept: ['input = "kept-input"'],
  };
  return {
    code: Object.entries(lines)
      .map(([name, each]) => resource(name, ...each))
      .join(""),
    texts: Object.keys(lines).flatMap((name) => ["id", "id", "output"].map((key) => attribute(name, key))),
  };
}

/** Some block that uses the value, and the texts that it offers to the stack's outputs. */
export function use(dice, name, given) {
  const repetitions = repetitionsOver(given);
  if (repetitions.length > 0 && dice.chance(0.5)) {
    const [repeat, each] = dice.pick(repetitions);
    const code = dice.chance(0.3)
      ? `module "${name}" {\n  source = "./holder"\n  ${repeat}\n  value = ${each}\n}\n`
      : resource(name, repeat, `${dice.pick(["input", "triggers_replace"])} = ${each}`);
    return { code: during(given.life, code), texts: [] };
  }

  let value = given;
  while (dice.chance(0.45)) value = derive(dice, value);
  const [input, triggers] = [`input = ${value.code}`, `triggers_replace = ${value.code}`];
  const code = dice.pick([
    resource(name, input),
    resource(name, triggers),
    resource(name, input, triggers, "lifecycle { create_before_destroy = true }"),
    `locals {\n  ${name} = ${value.code}\n}\n${resource(name, `input = { own = "fixed", read = local.${name} }`)}`,
    resource(name, input) + resource(`${name}_next`, `lifecycle { replace_triggered_by = [terraform_data.${name}] }`),
    resource(name, triggers) + resource(`${name}_next`, `triggers_replace = terraform_data.${name}.id`),
    `module "${name}_call" {\n  source = "./holder"\n  value = ${value.code}\n}\n${resource(name, input)}`,
  ]);
  return { code: during(given.life, code), texts: given.life ? [] : [attribute(name, "id"), asText(dice, value)] };
}

/** Two outputs of each shape, and a few more texts. */
export function outputs(dice, texts, { isEdited, isNew }) {
  const steady = (value) => (isEdited ? value : { shape: "text", code: '"steady-word"' });
  const shapes = [...Object.keys(TYPES), ...Object.keys(TYPES), "text", "text"];
  return shapes.map((shape, index) => {
    const literals = [0, 1, 2].map(() => steady(literal(dice)));
    const life = isEdited && !isNew && dice.chance(0.25) ? dice.pick(["added", "removed"]) : undefined;
    // A plan's JSON does not say that a new output with unknown elements is a set, so a forecast takes it for a list.
    const isKnown = dice.chance(0.35) || (shape === "set" && (isNew || life === "added"));
    const value = compose(dice, shape, isKnown ? literals : [...texts, ...literals]);
    return {
      ...value,
      name: `${shape}_${index}`,
      secret: value.secret || (shape !== "number" && dice.chance(0.12)),
      life,
    };
  });
}

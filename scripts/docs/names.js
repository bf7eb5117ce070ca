import { formsOf } from "./configuration.js";

/** A step has the same keys wherever it stands, so they are listed once. */
function keysOf(node, path) {
  return formsOf(node).flatMap((form) => {
    if (form.items) return keysOf(form.items, `${path}[]`);
    if (!form.properties) return form.additionalProperties ? keysOf(form.additionalProperties, `${path}.*`) : [];
    const step = form.properties.type?.const;
    return Object.entries(form.properties).flatMap(([key, field]) => {
      const name = step ? `step(${step}).${key}` : path ? `${path}.${key}` : key;
      return [name, ...keysOf(field, name)];
    });
  });
}

/** One line for each name that a user's workflow, comment, script or configuration may hold. */
export function namesOf({ actions, commands, cli, results, schema }) {
  const withOptions = (name, options) => [name, ...options.map((option) => `${name} --${option}`)];
  return [
    ...actions.flatMap(({ uses, inputs, outputs }) => [
      ...Object.keys(inputs).map((name) => `input ${uses} ${name}`),
      ...Object.keys(outputs).map((name) => `output ${uses} ${name}`),
    ]),
    ...Object.keys(results).map((name) => `result ${name}`),
    ...Object.entries(commands).flatMap(([name, { options }]) => withOptions(`command ${name}`, options)),
    ...cli.flatMap(({ name, usage }) => withOptions(`cli ${name}`, usage.match(/(?<=--)[a-z-]+/g) ?? [])),
    ...keysOf(schema, "").map((key) => `key ${key}`),
  ];
}

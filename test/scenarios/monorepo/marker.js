// A marker is a resource that only holds a text, so that a state shows which code was applied to it.

/** `input` is an expression. */
export const marker = (name, input = `"${name}"`) => `resource "terraform_data" "${name}" {\n  input = ${input}\n}\n`;

/** The text of each marker in a state, by address. */
export const markersIn = (world, state) =>
  Object.fromEntries(Object.entries(world.resources(state)).map(([address, { input }]) => [address, input?.value]));

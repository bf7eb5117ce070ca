// The repository that these scenarios work on. Each object has a file of its own, so pull requests never conflict.
import { stringify } from "yaml";

/** A world's `files`: empty stacks with these names, and a configuration if one is given. */
export const stacks = (names, config) => (world) => ({
  ...Object.fromEntries(names.map((name) => [`${name}/backend.tf`, world.backend(name)])),
  ...(config && { ".github/planlock.yml": stringify(config) }),
});

/** The files that add one object to each of the stacks. */
export const adding = (object, ...names) =>
  Object.fromEntries(names.map((name) => [`${name}/${object}.tf`, `resource "terraform_data" "${object}" {}\n`]));

/** A change to a stack's code that plans empty. */
export const remarkIn = (name) => ({ [`${name}/remark.tf`]: "# Nothing to see.\n" });

/** The objects in a stack's real state. */
export const objectsIn = (world, name) =>
  Object.keys(world.resources(name))
    .map((address) => address.replace("terraform_data.", ""))
    .sort();

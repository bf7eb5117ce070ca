// What the review scenarios' repositories are made of.
export { addresses, activeLocks, resource } from "../spine/app.js";

export const CONFIG = ".github/planlock.yml";

/** The stack `app` under these rules. JSON is YAML too. */
export const appWith =
  (config, more = {}) =>
  (world) => ({ [CONFIG]: JSON.stringify(config), "app/backend.tf": world.backend("app"), ...more });

export const planIdIn = (issue) => /planlock apply ([0-9a-f]{8})/.exec(issue.body)[1];

/** The locks as the repository's Deployments page shows them. */
export const shownLocks = (world) =>
  world.deployments
    .filter(({ state }) => state !== "inactive")
    .map(({ description }) => description)
    .sort();

import { resource } from "../spine/app.js";

/** The options of a world that runs examples/split-jobs.yml. */
export const splitWorld = (config, names) => ({
  example: "split-jobs.yml",
  files: (world) => ({
    ".github/planlock.yml": config,
    ...Object.fromEntries(names.map((name) => [`${name}/backend.tf`, world.backend(name)])),
  }),
});

export const changeTo = (names) => Object.fromEntries(names.map((name) => [`${name}/main.tf`, resource(name)]));

/** The root action plans in one run what split jobs plan in five. */
export async function approvedPull(world, files) {
  const pull = world.openPull({ files });
  const { code, summary } = await world.start(world.events.splice(0).at(-1)).finished;
  if (code !== 0) throw new Error(`The plan failed: ${summary}`);
  pull.approve("tomas");
  return pull;
}

export const written = (world) => [
  ...new Set(world.stateBackend.history.flatMap(({ type, runId, name }) => (type === "write" && runId ? name : []))),
];

/** Each apply job of each run, as its GitHub environment and its result. */
export const appliesOf = (runs) =>
  runs.map((run) => run.named("apply").map(({ environment, result }) => `${environment}: ${result}`));

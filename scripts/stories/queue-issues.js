// The queue story again, with each lock shown as a labelled issue.
import * as queue from "./queue.js";

export const needs = queue.needs;

export const files = (world) => ({ ...queue.files(world), ".github/planlock.yml": "locks:\n  store: issues\n" });

export async function play(world, stage) {
  const isLock = ({ state, labels }) => state === "open" && labels.includes("planlock:lock");
  await queue.takeTurns(world, stage, () => world.issues.filter(isLock).map(({ title }) => title));
  stage.expect(
    "each holder had one issue, now closed",
    world.issues.map(({ state }) => state),
    ["closed", "closed", "closed"],
  );
  stage.expect("no deployment was made", world.deployments, []);
}

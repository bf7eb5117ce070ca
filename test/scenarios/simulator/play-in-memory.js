// Plays the shared story in the simulator, in the layout of an example workflow, and prints what people saw.
import { fileURLToPath } from "node:url";
import { buildProduct } from "../../simulator/build.js";
import { loadProduct } from "../../simulator/product.js";
import { Reached } from "../../simulator/reached.js";
import { commit, propose } from "../../simulator/team/people.js";
import { World } from "../../simulator/world.js";
import { FILES, playShared } from "./shared-story.js";

const [folder, example] = process.argv.slice(2);
const source = fileURLToPath(new URL("../../..", import.meta.url));
const product = await loadProduct(await buildProduct(folder, { source }), source);
const world = new World(product, new Reached(), { seed: 1, workflows: [{ name: "planlock", example }] });
world.hub.repository.setRef("refs/heads/main", commit(world, [], FILES, "maya"));

// The story gives its commands without telling the judge.
world.violate = () => {};

const seen = await playShared({
  hub: world.hub,
  openPull: (author, files) => propose(world, `change-${author}`, { ...FILES, ...files }, author),
  async settle() {
    const before = world.runs.length;
    await world.settle();
    return world.runs.slice(before).flatMap(({ jobs }) => jobs.map(({ step }) => step.outputs.result));
  },
});
console.log(JSON.stringify(seen));

// Plays a written story in the simulator's world, under its judge. It takes a fraction of a scenario's time.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "@jest/globals";
import { buildProduct } from "../../simulator/build.js";
import { loadProduct } from "../../simulator/product.js";
import { Reached } from "../../simulator/reached.js";
import { propose, push, say } from "../../simulator/team/people.js";
import { begin, startOf } from "../../simulator/team/start.js";
import { World } from "../../simulator/world.js";

const source = fileURLToPath(new URL("../../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "planlock-scripted-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
export const product = await loadProduct(await buildProduct(folder, { source }), source);

/** The repository has the stacks `net` and `app`. `options` are as for `startOf`. */
export function scripted(name, options, tell) {
  test(name, async () => {
    const start = startOf(options);
    const world = new World(product, new Reached(), start);
    begin(world, start);
    const on = (commit, files) => ({ ...world.objects.filesOf(commit), ...files });
    const settled =
      (act) =>
      async (...args) => {
        const result = act(...args);
        await world.settle();
        return result;
      };
    const team = {
      open: settled((files) => propose(world, `change-${world.hub.issues.length + 1}`, on(world.tip, files), "mira")),
      push: settled(({ branch, head }, files) => push(world, branch, [head], on(head, files), "mira")),
      say: settled((thread, by, text) => say(world, thread, by, text)),
    };
    await tell(world, team);
    expect(world.violation && world.story.join("\n")).toBeUndefined();
  });
}

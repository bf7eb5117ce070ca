// The scenes meet each kind of forecast.
import { expect, test } from "@jest/globals";
import { play } from "../../simulator/history.js";
import { Reached } from "../../simulator/reached.js";
import { startOf } from "../../simulator/team/start.js";
import { product } from "../in-memory/product.js";

const APPROVED = "a forecast is approved";
const PLANNED_AGAIN = "an upstream is planned again under a forecast";
const UNPLANNED = "the first stack of a chain cannot be planned";

async function played(scene, options) {
  const reached = new Reached();
  const start = startOf({ extra: "chain", ...options });
  const world = await play(product, reached, { start, steps: [{ move: "scene", scene, tag: "ab12" }], isShrunk: true });
  return { ...world, counts: reached.counts.forecasts };
}

test.each([
  [APPROVED, "whole", { mode: "train" }],
  [APPROVED, "approval carried over", { mode: "after-merge" }],
  [PLANNED_AGAIN, "outdated", { layout: "split jobs" }],
  [UNPLANNED, "none", {}],
  [UNPLANNED, "partial", {}],
  ["only the upstream of a forecast is approved", "upstream held", { mode: "after-merge" }],
])("%s: it counts as %s, and every promise holds", async (scene, name, options) => {
  const { violation, story, counts } = await played(scene, options);
  expect(violation && story.join("\n")).toBeUndefined();
  expect(counts).toHaveProperty([name]);
});

import { expect, test } from "@jest/globals";
import { historyOf, play } from "../../simulator/history.js";
import { Reached } from "../../simulator/reached.js";
import { product } from "../in-memory/product.js";

test("a seed gives the same history every time, whatever was played before", async () => {
  const played = async (seed) => {
    const [history, reached] = [historyOf(seed), new Reached()];
    const { story, hub } = await play(product, reached, { ...history, steps: history.steps.slice(0, 20) });
    return { story, reached, refs: [...hub.repository.refs] };
  };
  const [first, other, again] = [await played(1), await played(2), await played(1)];
  expect(again).toEqual(first);
  expect(other.story).not.toEqual(first.story);
  expect(first.reached.runs).toBeGreaterThanOrEqual(20);
});

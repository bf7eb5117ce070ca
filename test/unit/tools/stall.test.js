import { afterEach, beforeEach, expect, jest, test } from "@jest/globals";
import { unlessStalled } from "../../world/stall.js";

const MINUTE = 60_000;

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test("a slow story may take as long as it needs", async () => {
  let [steps, finish] = [0];
  const story = unlessStalled(() => steps, new Promise((resolve) => (finish = resolve)));
  for (; steps < 20; steps++) jest.advanceTimersByTime(9 * MINUTE);
  finish("the end");

  expect(await story).toBe("the end");
  expect(jest.getTimerCount()).toBe(0);
});

test("a story in which nothing happens is ended", async () => {
  const story = unlessStalled(() => 0, new Promise(() => {}));
  jest.advanceTimersByTime(10 * MINUTE);

  await expect(story).rejects.toThrow("Nothing has happened in the world for 10 minutes.");
});

// Which stacks a wake-up plans again.
import { stillUnchanged } from "../../../src/core/domain/ledger/assigning.js";
import * as make from "./events.js";
import { Playing } from "./playing.js";

const APP = make.affected("app");

test.each([
  ["an empty plan of the same code is kept", "empty", APP, ["app"]],
  ["an empty plan of other code is made again", "empty", { ...APP, inputs: "newer" }, []],
  ["a plan with changes is made again", "changes", APP, []],
])("%s", (_, outcome, now, kept) => {
  const it = new Playing();
  it.plan("#1", [APP], { outcome });
  expect(stillUnchanged(it.ledger, "#1", [now], make.START)).toEqual(kept);
});

test("an empty plan is made again once another holder has applied", () => {
  const it = new Playing();
  it.plan("#1", [APP], { outcome: "empty" });
  it.plan("#2", [APP]);
  it.apply("#2", "app");
  expect(stillUnchanged(it.ledger, "#1", [APP], make.START)).toEqual([]);
});

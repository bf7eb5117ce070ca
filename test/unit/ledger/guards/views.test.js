import { expect, test } from "@jest/globals";
import { nextView, viewOf } from "../../../../src/core/domain/ledger/view.js";
import { change, ledgerOf, NOW, PROBLEM } from "./parts.js";

const HOLDER = "train:main";
const withTrain = (more) => ledgerOf({ changes: more ? { [HOLDER]: change("train", { members: [], ...more }) } : {} });
const STOPPED = { outstanding: [PROBLEM] };

test.each([
  ["has left the ledger", STOPPED, undefined, "closed"],
  ["has made way for one that has no issue", STOPPED, {}, "closed"],
  ["is still on its issue", STOPPED, STOPPED, "open"],
  ["had no issue, and has left", {}, undefined, undefined],
  ["was shown as closed, and has left", { ...STOPPED, state: "closed" }, undefined, undefined],
])("what is published after a train that %s", (_, was, is, state) => {
  const last = viewOf(withTrain(was), HOLDER, NOW);
  expect(nextView(withTrain(is), HOLDER, NOW, last)?.state).toBe(state);
});

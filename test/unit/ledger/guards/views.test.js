import { expect, test } from "@jest/globals";
import { nextView, viewOf, waitOf } from "../../../../src/core/domain/ledger/view.js";
import { change, ledgerOf, lock, NOW, PROBLEM } from "./parts.js";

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

test("a waiter whose stacks nobody else holds is told which of them the first in the queue has a turn for", () => {
  const wants = (...names) => Object.fromEntries(names.map((name) => [name, name]));
  const queue = [
    { holder: "#2", wants: wants("held", "free", "own") },
    { holder: "#3", wants: wants("free", "own", "other") },
    { holder: "#4", wants: wants("alone") },
  ];
  const ledger = ledgerOf({ queue, locks: { held: lock("#1", {}, "held"), own: lock("#3", {}, "own") } });
  expect(waitOf(ledger, "#3").first).toMatchObject({ holder: "#2", free: ["free"], awaits: { holder: "#1" } });
  expect(waitOf(ledger, "#4").first).toBeUndefined();
});

import { expect, test } from "@jest/globals";
import { gateSetterFor } from "../../../../src/core/domain/ledger/twins.js";
import { change, ledgerOf, lock, PROBLEM, pull } from "./parts.js";

const FORK = { fork: true };
const IN_LINE = { trainEntry: { state: "waiting" } };
const elsewhere = (changes) => ({ seat: { elsewhere: { changes } } });

test.each([
  ["they are alike", {}, {}, {}, "#1"],
  ["#1 is closed", { state: "closed" }, {}, {}, undefined],
  ["#1 has another head", { head: "other" }, {}, {}, undefined],
  ["#1 has another base", { baseRef: "qa" }, {}, {}, undefined],
  ["#1 is blocked", { problem: PROBLEM }, {}, {}, undefined],
  ["both are blocked", { problem: PROBLEM }, { problem: PROBLEM }, {}, "#1"],
  ["#1 is a fork's", FORK, {}, {}, undefined],
  ["#2 is a fork's, and #1 is blocked", { problem: PROBLEM }, FORK, {}, "#1"],
  ["both are forks'", FORK, FORK, {}, "#1"],
  ["both are forks', and another scope has #3", FORK, FORK, elsewhere({ "#3~0000000b": pull() }), "#3"],
  ["both are forks', and #3 has another head", FORK, FORK, elsewhere({ "#3~0000000b": pull({ head: "other" }) }), "#1"],
  [
    "both are forks', and a sandbox has their head",
    FORK,
    FORK,
    elsewhere({ "sandbox:#3~0000000b": change("sandbox") }),
    "#1",
  ],
  ["#2 is in line", {}, IN_LINE, {}, undefined],
  ["#2 is in another scope's line", {}, {}, elsewhere({ "#2~0000000b": pull(IN_LINE) }), undefined],
  ["#2 has a lock", {}, {}, { locks: { app: lock("#2") } }, undefined],
  ["#2 has a lock in another scope", {}, {}, { locks: { app: lock("#2~0000000b") } }, undefined],
])("who sets the gate of #2 for it, where %s", (_, first, second, more, setter) => {
  const ledger = ledgerOf({ changes: { "#2": pull(second), "#1": pull(first) }, ...more });
  expect(gateSetterFor(ledger, "#2", ledger.changes["#2"])).toBe(setter);
});

test("another scope's view has no twin", () => {
  expect(gateSetterFor(ledgerOf({ changes: { "#1": pull() } }), "#1~0000000b", pull())).toBeUndefined();
});

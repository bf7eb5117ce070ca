import { selectableByName } from "../../../src/core/domain/rules/selection.js";
import { ownPartOf } from "../../../src/core/domain/rules/shared-commands.js";
import { commandOf } from "./facts.js";

const tagged = (name, tag) => ({ ...selectableByName([name])[0], tags: [tag] });
const TIERS = [
  { own: [tagged("a", "team:a"), tagged("both", "x")], others: selectableByName(["b", "both", "only-theirs-now"]) },
  { own: selectableByName(["only-theirs-now", "idle"]), others: [tagged("b", "team:b")] },
];

test.each([
  ["", ""],
  ["a", "a"],
  ["b", undefined],
  ["a b", "a"],
  ["both b", "both"],
  ["only-theirs-now", undefined],
  ["idle", "idle"],
  ["-d b", undefined],
  ["team:a", "team:a"],
  ["team:b", undefined],
  ["* !b", "*"],
  ["b !a", undefined],
  ["b typo", "b typo"],
])("this scope's part of `apply %s`", (typed, own) => {
  expect(ownPartOf(commandOf(`apply ${typed}`).selector, TIERS)?.words.join(" ")).toBe(own);
});

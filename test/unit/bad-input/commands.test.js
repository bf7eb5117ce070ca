import fc from "fast-check";
import { flagsOf } from "../../../src/core/domain/plan/options.js";
import { isOverride } from "../../../src/core/domain/rules/access.js";
import { COMMANDS, openingOf, readCommand } from "../../../src/core/domain/rules/commands.js";

const SEEDED = { seed: 1, numRuns: 1000 };
const OPTIONS = [...new Set(Object.values(COMMANDS).flatMap(({ options }) => options))].map((name) => ` --${name}`);
const PIECES = [...OPTIONS, " -d", " -w", " --", " app", " __proto__", "$(id)", ..." =\"'`\\“”—\n\r\t\0", "\ud800"];

const rest = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 });
const name = fc.constantFrom(...Object.keys(COMMANDS), "constructor", "__proto__", "");
const text = fc.oneof(
  fc.tuple(name, rest).map((parts) => parts.join("")),
  fc.string({ unit: "binary" }),
);

test("any text is prose, a mistake with a remedy, or a known command that is no override without a reason", () => {
  const kinds = new Set();
  const property = fc.property(text, (text) => {
    const { kind, command, problem } = readCommand(text);
    kinds.add(kind);
    if (kind === "invalid") expect(problem.remedy).not.toBe("");
    if (kind !== "command") return;
    expect(Object.keys(COMMANDS)).toContain(command.name);
    expect(isOverride(command) && command.reason === "").toBe(false);
    expect(flagsOf(command.options).filter((flag) => !/^-(replace|target)=/.test(flag))).toEqual([]);
  });
  fc.assert(property, SEEDED);
  expect([...kinds].sort()).toEqual(["command", "invalid", "prose"]);
});

test("nothing below a comment's first line is part of its command", () => {
  const property = fc.property(fc.constantFrom("\n", "\r", "\r\n"), text, (newline, more) => {
    expect(openingOf(`planlock apply app${newline}${more}`)).toEqual({ trigger: "planlock", rest: "apply app" });
  });
  fc.assert(property, SEEDED);
});

test.each(PIECES.map((piece) => [JSON.stringify(piece), piece]))(
  "%s repeated up to the limit is read, and past it is refused whole",
  (_, piece) => {
    const fitting = `apply --reason ${piece.repeat(4080 / Buffer.byteLength(piece))}x`;
    expect(readCommand(fitting).problem?.cause ?? "").not.toContain("4 KiB");
    expect(readCommand(fitting + piece.repeat(20)).problem.cause).toContain("4 KiB");
  },
);

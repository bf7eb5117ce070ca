import fc from "fast-check";
import { cutDiffs } from "../../../src/core/domain/plan/text.js";
import { ENGINES, fixture, recorded } from "../plan/plans.js";

describe.each(ENGINES.flatMap((engine) => ["mixed", "lookalikes"].map((name) => [engine, name])))(
  "%s, %s",
  (engine, name) => {
    const [plan, text] = [recorded(engine, name), fixture(engine, `${name}.txt`)];
    const whole = cutDiffs(plan, text);
    // The outputs have no closing brace, so nothing shows that they are all there.
    const objects = ({ blocks }) => blocks.filter(({ action }) => action !== "output");

    test("text that ends early is shown uncut, or has every object's whole block", () => {
      // A block looks whole only just after a brace.
      for (const { index } of text.matchAll(/[}\n]/g)) {
        const diffs = cutDiffs(plan, text.slice(0, index + 1));
        if (diffs.kind === "cut") expect(objects(diffs)).toEqual(objects(whole));
      }
    });

    test("text with lines dropped or added gives a block for every change, or the uncut text", () => {
      const line = fc.oneof(fc.constantFrom(...text.split("\n")), fc.string({ unit: "binary" }));
      const property = fc.property(fc.nat(), fc.nat(5), fc.array(line), (at, dropped, added) => {
        const lines = text.split("\n");
        const damaged = lines.toSpliced(at % lines.length, dropped, ...added).join("\n");
        const diffs = cutDiffs(plan, damaged);
        if (diffs.kind === "cut") expect(diffs.blocks).toHaveLength(whole.blocks.length);
        else expect(diffs.text).toBe(damaged.trim());
      });
      fc.assert(property, { seed: 1, numRuns: 100 });
    });
  },
);

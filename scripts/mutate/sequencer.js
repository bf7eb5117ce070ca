import { readFileSync } from "node:fs";
import sequencer from "@jest/test-sequencer";

const { tests: order } = JSON.parse(readFileSync(process.env.MUTATION_ORDERS, "utf8"));

/** Runs the test files in the order in which they were given. */
export default class AsGiven extends (sequencer.default ?? sequencer) {
  sort(tests) {
    return tests.toSorted((a, b) => order.indexOf(a.path) - order.indexOf(b.path));
  }
}

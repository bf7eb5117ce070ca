// Jest's environment for instrumented source. A test is repeated where it stands, so no mutant costs a start of jest.
import { appendFileSync, readFileSync } from "node:fs";
import { TestEnvironment } from "jest-environment-node";
import { Switch } from "./switch.js";

const { targets, log } = JSON.parse(readFileSync(process.env.MUTATION_ORDERS, "utf8"));

/** Shared by the test files, which run in one process. Without targets, the tests are only traced. */
const living = targets && new Set(targets);

export default class MutationEnvironment extends TestEnvironment {
  #switch = new Switch();
  #file;

  constructor(config, context) {
    super(config, context);
    this.global.mutation = this.#switch;
    this.#file = context.testPath;
  }

  handleTestEvent({ name, test }) {
    if (name !== "test_fn_start") return;
    const { fn } = test;
    test.fn = async () => {
      const found = living ? { killed: await this.#switch.killedBy(fn, living) } : await this.#switch.trace(fn);
      for (const id of found.killed ?? []) living.delete(id);
      appendFileSync(log, `${JSON.stringify({ file: this.#file, ...found })}\n`);
    };
  }
}

import { TestEnvironment } from "jest-environment-node";

/** Jest loads every module anew for each test file, which takes seconds for GitHub's two schemas. */
export default class ScenarioEnvironment extends TestEnvironment {
  constructor(...args) {
    super(...args);
    this.global.importOutsideJest = (specifier) => import(specifier);
  }
}

import { TestEnvironment } from "jest-environment-node";

/** Jest loads every module anew for each test file, which takes seconds for GitHub's two schemas. */
export default class ScenarioEnvironment extends TestEnvironment {
  constructor(...args) {
    super(...args);
    this.global.importOutsideJest = (specifier) => import(specifier);
    // `@actions/github` chooses its proxy for this address when it loads, and chooses none for loopback.
    this.global.process.env.GITHUB_API_URL = "http://127.0.0.1";
  }
}

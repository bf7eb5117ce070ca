// The scenarios that `npm run test:thorough` runs, and `npm test` leaves out to stay under 15 minutes on two cores.
// Each feature keeps its story and its unit tests there.
export const THOROUGH = [
  "cuts/{apply,release}",
  "drift/applying",
  "engines/{provider-cache,versions}",
  "fake-github/runner",
  "locks/{recovery,taking}",
  "monorepo/{deleting,moving-resources,providers,shared-state,steps,terragrunt,variants}",
  "promotion/{example-workflow,jobs}",
  "review/{credentials,discretion,merge-order}",
  "rollback/{after-merge,before-merge}",
  "sandbox/teardown",
  "spine/{inputs,large-plan,single-actions}",
  "split/{after-merge,example-workflow,layers}",
  "train/{killed,merge-queue,order,repair,stopping}",
].map((files) => `test/scenarios/${files}.test.js`);

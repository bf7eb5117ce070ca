// The scenarios that `npm run test:thorough` runs, and `npm test` leaves out to stay under 15 minutes on two cores.
// Each feature keeps a story or a scenario there, and its unit tests.
export const THOROUGH = [
  "cuts/{apply,release}",
  "drift/{applying,issues}",
  "engines/{provider-cache,versions}",
  "fake-github/runner",
  "locks/{dirty,recovery,store-contract,sweep,taking}",
  "long-stories",
  "monorepo/{deleting,layers,moving-resources,providers,shared-state,steps,terragrunt,variants}",
  "promotion/{example-workflow,jobs,smoke-test}",
  "review/{credentials,discretion,merge-order,outstanding}",
  "rollback/{after-merge,before-merge}",
  "sandbox/teardown",
  "spine/{inputs,large-plan,merged-tree,single-actions}",
  "split/{after-merge,example-workflow,layers}",
  "train/{killed,merge-queue,order,repair,stopping}",
].map((files) => `test/scenarios/${files}.test.js`);

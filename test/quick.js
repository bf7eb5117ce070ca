// The scenarios that `npm test` runs: the demo's short stories, and the files that guard a promise in few runs. Any
// other scenario is thorough. These must stay well under 10 minutes on two cores, and need no `thorough` tool.
export const QUICK = [
  "doctor/{command,laptop}",
  "fake-github/{api,git}",
  "github/{api,artifacts}",
  "init",
  "install/workflows",
  "locks/{running-apply,second-writer}",
  "loopback",
  "monorepo/{affected,self-judging}",
  "review/{checks,requirements}",
  "spine/{approvals,example-workflow,failed-apply,gate,saved-plan,secrets,stale-plan}",
  "split/{lost-job,parallel}",
  "stories",
  "train/{boarding,line}",
].map((files) => `test/scenarios/${files}.test.js`);

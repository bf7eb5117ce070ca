import { otherChecks, requiredAndUnpassed } from "../../../src/core/domain/rules/other-checks.js";

const run = (id, conclusion, more) => ({ id, name: "CI", file: "ci.yml", event: "pull_request", conclusion, ...more });
const job = (run, conclusion, name = "test") => ({ name, conclusion, run });

// prettier-ignore
test.each([
  ["a run that has no job yet is pending", { runs: [run(1, null)] }, ["CI pending"]],
  ["a run that could not start has failed", { runs: [run(1, "startup_failure")] }, ["CI failed"]],
  ["a run that has passed needs no job", { runs: [run(1, "success")] }, []],
  ["a run between two jobs is pending", { runs: [run(1, null)], reported: [job(1, "success")] }, ["test passed", "CI pending"]],
  ["a job speaks for its run, so that it can be ignored by name", { runs: [run(1, null)], reported: [job(1, null)] }, ["test pending"]],
  ["another run's job does not", { runs: [run(1, null)], reported: [job(2, null)] }, ["test pending", "CI pending"]],
  ["planlock's own runs do not count", { runs: [run(1, null)], reported: [job(1, null)], ours: ["ci.yml"] }, []],
  ["nor does a scheduled run", { runs: [run(1, "failure", { event: "schedule" })] }, []],
  ["nor one of GitHub's own on a branch", { runs: [run(1, "failure", { event: "dynamic" })], isOnBranch: true }, []],
  ["a scan of a pull request counts", { runs: [run(1, "failure", { event: "dynamic" })] }, ["CI failed"]],
  ["a later verdict replaces a run", { runs: [run(1, "cancelled"), run(2, "success")] }, []],
  ["any later run replaces one that was cancelled before it had a job", { runs: [run(1, "cancelled"), run(2, "skipped")] }, []],
  ["a later verdict replaces a run's jobs too", { runs: [run(1, "failure"), run(2, "failure")], reported: [job(1, "failure")] }, ["CI failed"]],
  ["a later success replaces a failure", { runs: [run(1, "failure"), run(2, "success")] }, []],
  ["an earlier verdict does not", { runs: [run(2, "cancelled"), run(1, "success")] }, ["CI failed"]],
  ["nor a later run that was skipped", { runs: [run(1, "failure"), run(2, "skipped")] }, ["CI failed"]],
  ["nor another workflow's", { runs: [run(1, "failure"), run(2, "success", { file: "other.yml" })] }, ["CI failed"]],
  ["nor another event's", { runs: [run(1, "failure"), run(2, "success", { event: "push" })] }, ["CI failed"]],
  ["a required check that is absent is pending", { required: ["lint", "planlock/gate"] }, ["lint pending"]],
  ["its name has no letter case", { required: ["Test"], reported: [job(undefined, "success")] }, ["test passed"]],
  ["planlock's job may be required", { required: ["test"], reported: [job(1, null)], runs: [run(1, null)], ours: ["ci.yml"] }, []],
])("%s", (_, facts, expected) => {
  const checks = otherChecks({ reported: [], runs: [], ours: [], required: [], isOnBranch: false, ...facts });
  expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual(expected);
});

test("a merge waits for each required check that has not passed, apart from planlock's", () => {
  const reported = [job(1, "success", "unit"), job(1, null, "slow"), job(1, "failure", "lint")];
  const required = ["unit", "slow", "lint", "absent", "planlock/gate"];
  expect(requiredAndUnpassed(reported, required)).toEqual(["slow", "lint", "absent"]);
});

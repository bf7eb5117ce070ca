import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { triggerProblems } from "../../../src/core/domain/setup/diagnosis.js";

const example = (name) => readFileSync(new URL(`../../../examples/${name}`, import.meta.url));
const GOOD = parse(example("one-job.yml").toString());

const problemsOf = (workflow, branches = ["main"]) =>
  triggerProblems("w.yml", Buffer.from(JSON.stringify(workflow)), branches).map((it) => `${it.cause} ${it.remedy}`);
const withTriggers = (on, branches) => problemsOf({ ...GOOD, on: { ...GOOD.on, ...on } }, branches);

test.each(["one-job.yml", "split-jobs.yml"])("%s has no problem", (name) => {
  expect(triggerProblems(name, example(name), ["main"])).toEqual([]);
});

test.each([
  [{ pull_request: null }, /`ready_for_review`.*`edited`.*`closed`.*Add those `types`/],
  [{ pull_request: { ...GOOD.on.pull_request, paths: ["**.tf"] } }, /Remove `paths`/],
  [{ pull_request: { ...GOOD.on.pull_request, branches: ["dev"] } }, /pull requests into `main`/],
  [{ issue_comment: undefined }, /Add `issue_comment/],
  [{ issue_comment: { types: "edited" } }, /Add `issue_comment/],
  [{ push: undefined }, /pushes to `main`/],
  [{ schedule: undefined }, /Add a daily `schedule`/],
  [{ workflow_dispatch: { inputs: { command: {} } } }, /with the inputs `pull-request`/],
])("%j has one problem", (on, problem) => {
  expect(withTriggers(on)).toEqual([expect.stringMatching(problem)]);
});

test.each([
  [null, "main", true],
  [{ branches: "release/*" }, "release/1", true],
  [{ branches: ["release/*"] }, "release/1/lts", false],
  [{ branches: ["**-lts"] }, "release/1-lts", true],
  [{ branches: ["c\\+\\+"] }, "c++", true],
  [{ branches: ["v[0-9]+.x"] }, "v12.x", true],
  [{ branches: ["v1.x"] }, "v1-x", false],
  [{ branches: ["**", "!main"] }, "main", false],
  [{ branches: ["dev", "!old"] }, "main", false],
  [{ "branches-ignore": ["ma*"] }, "main", false],
  [{ "branches-ignore": ["dev"] }, "main", true],
  [{ tags: ["v*"] }, "main", false],
])("whether the filter %j hears a push to %s: %s", (push, branch, heard) => {
  expect(withTriggers({ push }, [branch])).toHaveLength(heard ? 0 : 1);
});

test("a concurrency group is a problem, on the workflow or on a job", () => {
  for (const more of [{ concurrency: "one" }, { jobs: { planlock: { concurrency: { group: "one" } } } }])
    expect(problemsOf({ ...GOOD, ...more })).toEqual([expect.stringContaining("`concurrency`")]);
});

test("triggers may be a list, and other YAML is no workflow", () => {
  expect(problemsOf({ on: ["push", "issue_comment", "schedule"] })).toHaveLength(2);
  expect(problemsOf(["push"])).toEqual([expect.stringContaining("is not a workflow")]);
});

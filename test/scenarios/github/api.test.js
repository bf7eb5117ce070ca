import { expect } from "@jest/globals";
import { Checks } from "../../../src/core/adapters/github/checks.js";
import { ONCE } from "../../../src/core/adapters/github/client.js";
import { Pulls } from "../../../src/core/adapters/github/pulls.js";
import { Runs } from "../../../src/core/adapters/github/runs.js";
import { otherChecks } from "../../../src/core/domain/rules/other-checks.js";
import { addOtherJob } from "../../fake-github/model/check-runs.js";
import { story } from "../../world/story.js";
import { clientOf } from "./client.js";

const NO_ENGINE = { needs: [] };
const merges = (world) => world.calls.filter(({ operation }) => operation === "pulls/merge").map((it) => it.status);

story("a merge is tried again only while GitHub may still accept it", NO_ENGINE, async (world) => {
  const pulls = new Pulls(clientOf(world));
  const [first, second, draft] = [false, false, true].map((draft, n) =>
    world.openPull({ draft, files: { [`${n}.txt`]: "text" } }),
  );
  const merge = ({ number, head }) => pulls.merge(number, head, "merge");

  expect(await merge(draft)).toEqual({ kind: "declined", why: expect.stringContaining("draft") });
  world.faults.inject("pulls/merge", "error-before");
  expect(await merge(first)).toEqual({ kind: "merged", commit: world.tip() });
  expect(await merge(second)).toEqual({ kind: "merged", commit: world.tip() });
  expect(merges(world)).toEqual([405, 502, 200, 405, 200]);
});

story("a job stops counting once a later run of its workflow and event has a verdict", NO_ENGINE, async (world) => {
  const client = clientOf(world);
  const head = world.tip();
  const job = (...details) => addOtherJob(world.hub, head, ...details);
  job("title", "failure");
  job("title", "success");
  job("unit", "cancelled");
  job("unit", "success");
  job("lint", "failure");
  job("lint", "skipped");
  job("build", "failure", { event: "push" });
  job("build", "success");
  job("test", "failure", { workflow: "server" });
  job("test", "success", { workflow: "client" });
  job("drift", "failure", { event: "schedule" });

  const [reported, runs] = [await new Checks(client).on(head), await new Runs(client, "planlock.yml").on(head)];
  const checks = otherChecks({ reported, runs, ours: [], required: [], isOnBranch: false });
  const failed = checks.filter(({ state }) => state === "failed").map(({ name }) => name);
  expect(failed.sort()).toEqual(["build", "lint", "test"]);
});

story("an outage and a spent rate limit come with a remedy", NO_ENGINE, async (world) => {
  const { octokit, repo } = clientOf(world);
  const get = () => octokit.rest.repos.get({ ...repo, ...ONCE });

  world.faults.inject("repos/get", "error-before", { status: 503 });
  await expect(get()).rejects.toMatchObject({
    message: "GitHub answered `GET /repos/{owner}/{repo}` with the status 503.",
    remedy: expect.stringContaining("Run this again"),
  });

  const reset = Math.floor(Date.now() / 1000) + 3000;
  world.faults.intercept("repos/get", () => ({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) },
    json: { message: "API rate limit exceeded for installation." },
  }));
  await expect(get()).rejects.toMatchObject({
    message: expect.stringContaining("rate limit"),
    remedy: `Run this again after ${new Date(reset * 1000).toUTCString()}.`,
  });
});

story("a merge's commit is known, though the API's version leaves it out", NO_ENGINE, async (world) => {
  const client = clientOf(world);
  const pulls = new Pulls(client);
  const [first, second, open] = ["mira", "tomas", "maya"].map((author) =>
    world.openPull({ author, files: { [author]: "text" } }),
  );
  first.merge();
  const commit = world.tip();
  second.merge();

  const { data } = await client.octokit.rest.pulls.get({ ...client.repo, pull_number: first.number });
  expect(data).not.toHaveProperty("merge_commit_sha");
  expect((await pulls.get(open.number)).mergeCommit).toBeUndefined();
  expect(await pulls.mergedAs("main", [commit], 0)).toMatchObject([{ author: "mira" }]);

  const behind = { json: { data: { repository: { pullRequest: { merged: false, mergeCommit: null } } } }, status: 200 };
  world.faults.intercept("graphql", () => behind);
  expect((await pulls.get(first.number)).mergeCommit).toBe(commit);
  world.faults.intercept("graphql", () => behind, { times: Infinity });
  await expect(pulls.get(first.number)).rejects.toThrow("does not say yet which commit merged #1");
});

import { startWorld } from "../../world/index.js";
import { story } from "../../world/story.js";
import { noEngine, octokitFor, repo } from "./clients.js";

const refused = (request, status) => expect(request).rejects.toMatchObject({ status });
const change = { files: { "a.txt": "a" } };
const lock = { ...repo, environment: "planlock", auto_merge: false, required_contexts: [] };

test("an unknown route fails the world when it closes", async () => {
  const world = await startWorld();
  await refused(octokitFor(world).rest.repos.listTags(repo), 404);
  await expect(world.close()).rejects.toThrow("/tags: Not Found: unknown route");
});

story("invalid and oversized requests are violations", noEngine, async (world) => {
  const { rest, graphql } = octokitFor(world);
  const { number, head } = world.openPull(change);
  const status = { ...repo, sha: head, state: "success" };
  const output = { title: "t", summary: "é".repeat(40_000) };
  await refused(rest.repos.createCommitStatus({ ...status, state: "green" }), 422);
  await refused(rest.repos.createCommitStatus({ ...status, targetUrl: "misspelt" }), 422);
  await refused(rest.repos.createCommitStatus({ ...status, description: "x".repeat(141) }), 422);
  await refused(rest.issues.createComment({ ...repo, issue_number: number, body: "x".repeat(65_537) }), 422);
  await refused(rest.checks.create({ ...repo, name: "c", head_sha: head, output }), 422);
  await expect(graphql("{ nonsense }")).rejects.toThrow("Cannot query field");
  expect(world.violations.splice(0)).toHaveLength(6);
});

story("a missing permission is named", noEngine, async (world) => {
  const { rest, graphql } = octokitFor(world, { statuses: "read" });
  await expect(rest.repos.createCommitStatus({ ...repo, sha: world.tip(), state: "success" })).rejects.toMatchObject({
    status: 403,
    response: { headers: { "x-accepted-github-permissions": "statuses=write" } },
  });
  const query = '{ repository(owner: "acme", name: "infra") { deployments(first: 1) { totalCount } } }';
  await expect(graphql(query)).rejects.toMatchObject({ errors: [{ type: "FORBIDDEN" }] });
});

story("lists come in pages, dated by GitHub's clock", noEngine, async (world) => {
  const { rest, paginate } = octokitFor(world);
  const issue = world.openIssue();
  for (let count = 0; count < 31; count++) issue.say("rex", "hello");
  world.advance(3_600_000);
  const { data, headers } = await rest.issues.listComments({ ...repo, issue_number: issue.number });
  expect(data).toHaveLength(30);
  expect(Date.parse(headers.date) - Date.now()).toBeGreaterThan(3_600_000);
  expect(await paginate(rest.issues.listComments, { ...repo, issue_number: issue.number })).toHaveLength(31);
});

story("deployments have their documented pitfalls", noEngine, async (world) => {
  const { rest, graphql } = octokitFor(world);
  const pull = world.openPull(change);
  world.push("main", { "b.txt": "b" });
  expect((await rest.repos.createDeployment({ ...repo, ref: pull.branch })).status).toBe(202);
  await rest.repos.createCommitStatus({ ...repo, sha: pull.head, state: "pending" });
  await refused(rest.repos.createDeployment({ ...repo, ref: pull.head }), 409);

  const { data } = await rest.repos.createDeployment({ ...lock, ref: pull.head });
  const first = { ...repo, deployment_id: data.id };
  await rest.repos.createDeployment({ ...lock, ref: pull.head, payload: { holder: 1 } });
  await rest.repos.createDeploymentStatus({ ...first, state: "in_progress" });
  await refused(rest.repos.deleteDeployment(first), 422);
  world.deployments[0].deactivate("tomas");
  const { repository } = await graphql(`
    {
      repository(owner: "acme", name: "infra") {
        deployments(environments: ["planlock"], first: 5) {
          nodes {
            payload
            latestStatus {
              state
              creator {
                login
              }
            }
          }
        }
      }
    }
  `);
  expect(repository.deployments.nodes).toEqual([
    { payload: "{}", latestStatus: { state: "INACTIVE", creator: { login: "tomas" } } },
    { payload: '{"holder":1}', latestStatus: null },
  ]);
  await rest.repos.deleteDeployment(first);
});

story("a token's merge obeys the rules and fires no event", noEngine, async (world) => {
  Object.assign(world.settings, { requiredStatuses: ["planlock/gate"], requiredApprovals: 1 });
  const { rest, graphql } = octokitFor(world);
  const pull = world.openPull(change);
  const address = { ...repo, pull_number: pull.number };
  pull.approve("rex");
  pull.approve("tomas");
  const { repository } = await graphql(`
    {
      repository(owner: "acme", name: "infra") {
        pullRequest(number: 1) {
          reviewDecision
          latestOpinionatedReviews(writersOnly: true, first: 5) {
            nodes {
              author {
                login
              }
            }
          }
        }
      }
    }
  `);
  expect(repository.pullRequest).toEqual({
    reviewDecision: "APPROVED",
    latestOpinionatedReviews: { nodes: [{ author: { login: "tomas" } }] },
  });
  await refused(rest.pulls.merge(address), 405);
  await rest.repos.createCommitStatus({ ...repo, sha: pull.head, state: "success", context: "planlock/gate" });
  await refused(rest.pulls.merge({ ...address, sha: world.tip() }), 409);
  await rest.pulls.merge({ ...address, sha: pull.head, merge_method: "squash" });
  expect((await rest.pulls.get(address)).data).toMatchObject({ merged: true, merge_commit_sha: world.tip() });
  expect(world.file("a.txt")).toBe("a");
  expect(world.events.map(({ payload }) => payload.action)).toEqual(["opened"]);
});

story("reads show what people did", noEngine, async (world) => {
  const { rest } = octokitFor(world);
  const pull = world.openPull(change);
  pull.push({ "a.txt": "b" }, { by: "tomas" });
  pull.requestChanges("ines");
  const read = async (call, parameters) => (await call({ ...repo, ...parameters })).data;
  const check = await read(rest.checks.create, { name: "planlock/plan", head_sha: pull.head });
  await read(rest.checks.update, {
    check_run_id: check.id,
    conclusion: "neutral",
    output: { title: "t", summary: "s" },
  });
  await read(rest.repos.createCommitStatus, { sha: pull.head, state: "pending", context: "planlock/gate" });

  expect(pull.check).toMatchObject({ status: "completed", title: "t" });
  expect(pull.gate.state).toBe("pending");
  expect(await read(rest.repos.get)).toMatchObject({ default_branch: "main" });
  expect(await read(rest.pulls.list)).toMatchObject([{ head: { sha: pull.head } }]);
  expect(await read(rest.pulls.listReviews, { pull_number: 1 })).toMatchObject([{ state: "CHANGES_REQUESTED" }]);
  expect(await read(rest.checks.listForRef, { ref: pull.head })).toMatchObject({ total_count: 1 });
  expect(await read(rest.repos.getCombinedStatusForRef, { ref: pull.head })).toMatchObject({ state: "pending" });
  expect(await read(rest.repos.listCommitStatusesForRef, { ref: pull.head })).toHaveLength(1);
  expect(await read(rest.repos.listActivities, { ref: pull.branch })).toMatchObject([
    { activity_type: "push", after: pull.head, actor: { login: "tomas" } },
    { activity_type: "branch_creation" },
  ]);
  const maya = await read(rest.repos.getCollaboratorPermissionLevel, { username: "maya" });
  expect(maya).toMatchObject({ permission: "write", role_name: "maintain" });
});

story("issues, labels and reactions", noEngine, async (world) => {
  const { issues, reactions } = octokitFor(world).rest;
  const pull = world.openPull({ ...change, labels: ["lock"] });
  await refused(issues.createLabel({ ...repo, name: "LOCK" }), 422);
  await issues.createLabel({ ...repo, name: "drift" });
  const address = {
    ...repo,
    issue_number: (await issues.create({ ...repo, title: "t", labels: ["lock"] })).data.number,
  };
  expect((await issues.listForRepo({ ...repo, labels: "lock" })).data).toHaveLength(2);
  world.issues[0].close("tomas");
  expect((await issues.get(address)).data.closed_by.login).toBe("tomas");
  expect((await issues.update({ ...address, state: "open" })).data.closed_by).toBeNull();
  const said = pull.say("mira", "planlock plan");
  await reactions.createForIssueComment({ ...repo, comment_id: said.id, content: "eyes" });
  expect(said.reactions).toEqual(["eyes"]);
  const posted = await issues.createComment({ ...repo, issue_number: pull.number, body: "planning" });
  await issues.updateComment({ ...repo, comment_id: posted.data.id, body: "<!-- planlock:plan -->" });
  expect([pull.comment, pull.replies]).toEqual(["<!-- planlock:plan -->", []]);
  world.settings.issues = false;
  await refused(issues.create({ ...repo, title: "t" }), 410);
});

story("faults strike before or after the write", noEngine, async (world) => {
  const { issues } = octokitFor(world).rest;
  const issue = world.openIssue();
  const address = { ...repo, issue_number: issue.number };
  await issues.listComments(address);
  for (const kind of ["error-before", "error-after", "lost-request", "lost-reply", "rate-limit"]) {
    world.faults.inject("issues/create-comment", kind);
    await expect(issues.createComment({ ...address, body: kind })).rejects.toThrow();
  }
  expect(issue.replies).toEqual(["error-after", "lost-reply"]);
  world.faults.inject(/GET .*comments/, "stale-read");
  expect((await issues.listComments(address)).data).toHaveLength(0);
  expect((await issues.listComments(address)).data).toHaveLength(2);

  const { reached, resume } = world.faults.pause({ write: true });
  const posting = issues.createComment({ ...address, body: "late" });
  await reached;
  expect(issue.replies).toHaveLength(2);
  resume();
  await posting;

  const strikes = async () => {
    const end = world.faults.random({ seed: 7, rate: 0.5, kinds: ["error-before"] });
    const statuses = [];
    while (statuses.length < 12) statuses.push((await issues.get(address).catch((error) => error)).status);
    end();
    return statuses;
  };
  const first = await strikes();
  expect(new Set(first).size).toBe(2);
  expect(await strikes()).toEqual(first);
});

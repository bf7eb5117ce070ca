// Every text that goes to GitHub passes the scrubber, whatever has been masked before.
import { Checks } from "../../../src/core/adapters/github/checks.js";
import { Client } from "../../../src/core/adapters/github/client.js";
import { Comments } from "../../../src/core/adapters/github/comments.js";
import { LabelledIssues } from "../../../src/core/adapters/github/issues.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";

const SECRET = "a-late-secret";
const NO_COMMENTS = {
  data: { repository: { issueOrPullRequest: { comments: { nodes: [], pageInfo: { hasNextPage: false } } } } },
};
const leaky = (field) => `${field} has ${SECRET}`;

/** The requests that `send` makes, as one text. They are answered here, and none leaves the process. */
async function sentBy(send) {
  const connection = { token: "token", apiUrl: "http://127.0.0.1", owner: "acme", repo: "infra" };
  const client = new Client(connection, new Scrubber([SECRET]));
  const requests = [];
  client.octokit.hook.wrap("request", (_, request) => {
    requests.push(request);
    const data = request.query ? NO_COMMENTS : request.method === "GET" ? [] : { id: 1, number: 1 };
    return { status: 200, headers: {}, data };
  });
  await send(client);
  return JSON.stringify(requests);
}

const issues = (client) => new LabelledIssues(client, { name: "planlock", description: "" }, "issue");
const issue = { title: leaky("title"), body: leaky("body") };
const annotation = { path: "main.tf", line: 1, level: "failure", title: leaky("heading"), message: leaky("message") };
const check = { conclusion: "neutral", title: leaky("title"), summary: leaky("summary"), annotations: [annotation] };
const gate = { name: "planlock/gate", commit: "head", state: "pending", description: leaky("description") };

test.each([
  ["a new issue", ["title", "body"], (client) => issues(client).create("topic", issue)],
  ["a rewritten issue", ["title", "body"], (client) => issues(client).rewrite(1, "topic", issue)],
  ["the check run", ["title", "summary", "heading", "message"], (client) => new Checks(client).showPlan(check)],
  ["the gate", ["description"], (client) => new Checks(client).setGate(gate)],
  ["the plan comment", ["body"], (client) => new Comments(client).showPlan(1, "looks", leaky("body"))],
  ["a reply", ["body"], (client) => new Comments(client).reply(1, "topic", leaky("body"))],
  ["a kept comment", ["body"], (client) => new Comments(client).keep(1, "topic", leaky("body"))],
])("%s is masked in its %j", async (_, fields, send) => {
  const sent = await sentBy(send);
  for (const field of fields) expect(sent).toContain(`${field} has ***`);
  expect(sent).not.toContain(SECRET);
});

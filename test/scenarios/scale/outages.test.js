import { Client } from "../../../src/core/adapters/github/client.js";
import { Comments } from "../../../src/core/adapters/github/comments.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { PERMISSIONS } from "../../world/defaults.js";
import { story } from "../../world/story.js";

const files = (world) => ({ "app/backend.tf": world.backend("app") });

function commentsOf(world) {
  const connection = { token: world.token(PERMISSIONS), apiUrl: world.url, owner: "acme", repo: "infra" };
  return new Comments(new Client(connection, new Scrubber()));
}

story("a plan outlasts rate limits and server errors, and writes nothing twice", { files }, async (world) => {
  const faults = [
    ["repos/create-commit-status", "rate-limit"],
    ["pulls/get", "error-before"],
    ["graphql", "rate-limit", { status: 429 }],
    ["git/fetch", "error-before"],
    ["git/push", "error-after"],
    ["git/push", "rate-limit", { skip: 1 }],
    ["repos/create-deployment", "error-after"],
    ["issues/create-comment", "lost-reply"],
  ];
  for (const fault of faults) world.faults.inject(...fault);
  const pull = world.openPull({ files: { "app/main.tf": 'resource "terraform_data" "a" {}\n' } });

  expect((await world.last()).result).toBe("planned");
  expect(world.faults.count).toBe(faults.length);
  expect(pull.comments).toHaveLength(1);
  expect(world.deployments).toHaveLength(1);
  const { recent, sequence } = world.ledger();
  expect([new Set(recent).size, world.ledgerLog().length]).toEqual([sequence, sequence]);
});

story("a write that met a rate limit is sent again, and made once", { needs: [] }, async (world) => {
  const issue = world.openIssue();
  world.faults.inject("issues/create-comment", "rate-limit");
  await commentsOf(world).reply(issue.number, "topic", "An answer.");
  expect(world.faults.count).toBe(1);
  expect(issue.replies).toHaveLength(1);
});

story("a reply is found on the second page of comments", { needs: [] }, async (world) => {
  const issue = world.openIssue();
  for (let said = 0; said < 100; said++) issue.say("rex", `Remark ${said}`);
  for (const comments of [commentsOf(world), commentsOf(world)]) await comments.reply(issue.number, "topic", "Once.");
  expect(issue.replies).toHaveLength(1);
});

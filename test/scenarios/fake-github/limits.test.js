import { expect } from "@jest/globals";
import { PERMISSIONS } from "../../world/defaults.js";
import { story } from "../../world/story.js";

function callerIn(world) {
  const headers = { authorization: `token ${world.appToken(PERMISSIONS)}` };
  return async (path, body) => {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const reply = await fetch(`${world.url}/repos/acme/infra${path}`, { headers, ...init });
    await reply.arrayBuffer();
    return { status: reply.status, ...Object.fromEntries(reply.headers) };
  };
}

story(
  "the hour's budget runs out and comes back, and by then an App's token has expired",
  { needs: [] },
  async (world) => {
    const call = callerIn(world);
    world.hub.budgets.leave(1);
    expect(await call("")).toMatchObject({ status: 200, "x-ratelimit-limit": "1000", "x-ratelimit-remaining": "0" });
    expect(await call("")).toMatchObject({ status: 403, "x-ratelimit-remaining": "0" });
    world.advance(3_600_000);
    expect(await call("")).toMatchObject({ status: 401 });
    expect(await callerIn(world)("")).toMatchObject({ status: 200, "x-ratelimit-remaining": "999" });
  },
);

story("the 81st write of a minute has to wait", { needs: [], settings: { contentLimits: true } }, async (world) => {
  const { number } = world.openIssue();
  const say = () => callerIn(world)(`/issues/${number}/comments`, { body: "Hello" });
  for (let count = 0; count < 80; count++) world.hub.budgets.spend("core", true);
  const refused = await say();
  expect(refused.status).toBe(403);
  world.advance(refused["retry-after"] * 1000);
  expect(await say()).toMatchObject({ status: 201 });
});

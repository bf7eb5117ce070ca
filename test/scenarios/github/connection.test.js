import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "@jest/globals";
import { Client, ONCE } from "../../../src/core/adapters/github/client.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { story } from "../../world/story.js";

const whole = (type, body) => (response) => response.writeHead(200, { "content-type": type }).end(body);
const cutShort = (type) => (response) =>
  response.writeHead(200, { "content-type": type, "content-length": 100 }).write("[", () => response.destroy());
const unanswered = (response) => response.destroy();

/** Calls a server that gives these replies in turn. */
async function against(replies, call) {
  const server = createServer((_request, response) => replies.shift()(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const connection = { token: "token", apiUrl: `http://127.0.0.1:${server.address().port}`, owner: "a", repo: "b" };
  try {
    return await call(new Client(connection, new Scrubber([])).octokit);
  } finally {
    server.close().closeAllConnections();
  }
}

describe.each([
  ["before the reply", () => unanswered],
  ["in the reply's body", cutShort],
])("a connection that breaks %s", (_, broken) => {
  const json = "application/json";

  test("is tried again for a listing", async () => {
    expect(await against([broken(json), whole(json, "[1]")], (octokit) => octokit.paginate("GET /list"))).toEqual([1]);
  });

  test("is tried again for GraphQL", async () => {
    const replies = [broken(json), whole(json, '{"data":{"a":1}}')];
    expect(await against(replies, (octokit) => octokit.graphql("{ a }"))).toEqual({ a: 1 });
  });

  test("is tried again for a download", async () => {
    const replies = [broken("application/zip"), whole("application/zip", "PK")];
    const { data } = await against(replies, (octokit) => octokit.request("GET /zip"));
    expect(Buffer.from(data).toString()).toBe("PK");
  });

  test("is put into words where it is not tried again", async () => {
    await expect(against([broken(json)], (octokit) => octokit.request("POST /list", ONCE))).rejects.toMatchObject({
      message: "GitHub did not answer `POST /list`.",
      status: 500,
    });
  });
});

story("an action calls the API through the job's proxy", { needs: [] }, async (world) => {
  world.openPull({ files: { "notes.txt": "text" } });

  const { summary } = await world.last({ env: { GITHUB_API_URL: "https://api.host.invalid" } });

  expect(summary).toContain("GitHub did not answer");
  expect(new Set(world.violations.splice(0))).toEqual(
    new Set(["CONNECT api.host.invalid:443 would have left this machine."]),
  );
});

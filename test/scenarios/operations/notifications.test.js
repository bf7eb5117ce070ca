import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "@jest/globals";
import { Webhook } from "standardwebhooks";
import { story } from "../../world/story.js";
import { applied, command, inBothLayouts, liveIn, open, resource, sweep, twoStacks } from "./layouts.js";

const SECRET = `whsec_${randomBytes(24).toString("base64")}`;

/** Runs `tell` with a receiver on loopback. Its `answer` is a status, or "nothing" for a request that it leaves hanging. */
async function withReceiver(world, tell) {
  const receiver = { answer: 200, requests: [] };
  const server = createServer(async (request, response) => {
    receiver.requests.push({ path: request.url, headers: request.headers, body: await text(request) });
    if (receiver.answer !== "nothing") response.writeHead(receiver.answer, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  Object.assign(world.defaults.env, { HOOK_URL: `${url}/hook-51ac`, HOOK_SECRET: SECRET });
  try {
    await tell(receiver);
  } finally {
    server.close().closeAllConnections();
  }
}

const notifications = [{ type: "webhook", url_env: "HOOK_URL", secret_env: "HOOK_SECRET" }];
const large = { "prod/server.tf": resource("server", "large") };

inBothLayouts(
  "a signed webhook outlasts a receiver that hangs and fails",
  { files: twoStacks({ notifications }), env: {} },
  (world) =>
    withReceiver(world, async (receiver) => {
      receiver.answer = "nothing";
      const pull = await applied(world, large);
      expect([liveIn(world, "prod"), pull.gate.state]).toEqual([["large"], "success"]);
      for (const answer of [500, 307, 204, 204]) {
        receiver.answer = answer;
        await sweep(world);
      }
      expect(world.runs.filter(({ code }) => code !== 0)).toEqual([]);

      const { requests } = receiver;
      expect(requests.map(({ path }) => path)).toEqual(Array(4).fill("/hook-51ac"));
      expect(new Set(requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
      const { body, headers } = requests.at(-1);
      expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({
        type: "applied",
        data: { stacks: ["prod"], pull: pull.number },
      });
      expect(() => new Webhook(SECRET).verify(body.replace("prod", "dev"), headers)).toThrow("signature");
      expect(world.everythingSent()).not.toMatch(new RegExp(`hook-51ac|${SECRET.slice(6, 16).replaceAll("+", ".")}`));
    }),
);

story(
  "an address or a secret that cannot be used is named, and nothing is sent",
  { files: twoStacks({ notifications }), env: {}, needs: [] },
  (world) =>
    withReceiver(world, async (receiver) => {
      const freeze = (env) => world.run(world.dispatch({ command: "freeze --reason demo" }, { by: "maya" }), { env });
      expect((await freeze({ HOOK_URL: "http://hooks.invalid/a" })).log).toContain(
        "neither `https`, nor `http` on loopback",
      );
      expect((await freeze({ HOOK_SECRET: "not base64!" })).log).toContain("`HOOK_SECRET` is not Base64");
      expect(receiver.requests).toEqual([]);
    }),
);

const record = (what) => ({
  type: "run",
  run_on: "always",
  cmd: [
    "sh",
    "-c",
    `echo ${what} $(printenv PLANLOCK_STACK PLANLOCK_STACKS PLANLOCK_PULL_REQUEST PLANLOCK_COMMIT PLANLOCK_OUTCOME HOOK_URL HOOK_SECRET) >> "$(printenv RECORD)"`,
  ],
});
const steps = {
  workflows: [{ tag_query: "", apply: [{ type: "init" }, { type: "apply" }, record("step")] }],
  hooks: { apply: { post: [record("hook")] } },
};

inBothLayouts(
  "steps and hooks know what they run for, and no receiver's address",
  { files: twoStacks({ notifications, ...steps }), env: {} },
  (world) =>
    withReceiver(world, async () => {
      const RECORD = (world.defaults.env.RECORD = join(world.dir, "record"));
      const fails =
        'resource "terraform_data" "fails" {\n  provisioner "local-exec" {\n    command = "false"\n  }\n}\n';
      const pull = await open(world, { "dev/server.tf": resource("server", "large"), "prod/fails.tf": fails });
      pull.approve("tomas");
      await command(world, pull, "mira", "apply");

      const about = `["dev","prod"] ${pull.number} ${pull.head}`;
      expect(readFileSync(RECORD, "utf8").trim().split("\n").sort()).toEqual([
        `hook ${about} failure`,
        `step dev ${about} success`,
        `step prod ${about} failure`,
      ]);
      const { stacks } = world.runs.findLast(({ outputs }) => outputs.stacks).outputs;
      expect(JSON.parse(stacks).map(({ stack, result }) => [stack, result])).toEqual([
        ["dev", "applied"],
        ["prod", "apply-failed"],
      ]);
    }),
);

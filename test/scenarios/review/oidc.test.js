import { expect } from "@jest/globals";
import { idTokenVariables } from "../../fake-github/model/id-tokens.js";
import { story } from "../../world/story.js";
import { apply, approvedPull } from "../spine/app.js";
import { startWitness } from "./aws-witness.js";
import { addresses, appWith, resource } from "./stacks.js";

const [READER, WRITER] = ["reader", "writer"].map((name) => `arn:aws:iam::123456789012:role/${name}`);
const as = (role_arn, type) => [{ type: "oidc", role_arn }, { type: "init" }, { type }];
const files = appWith({ workflows: [{ tag_query: "", plan: as(READER, "plan"), apply: as(WRITER, "apply") }] });

story("plan and apply assume different roles", { files, backend: "s3", needs: ["tofu", "moto"] }, async (world) => {
  const witness = await startWitness(world.defaults.env.AWS_ENDPOINT_URL);
  const job = (permissions) => {
    const env = { ...witness.env };
    const beforeStep = () => Object.assign(env, idTokenVariables(world.hub, world.hub.runs.at(-1).jobs[0]));
    return { env, permissions, beforeStep };
  };
  const seen = (list, describe) => [...new Set(list.splice(0).map(describe))];
  const tokens = [];
  const signIn = ({ role, sub, aud, token }) => (tokens.push(token), `${role} ${sub} ${aud}`);

  try {
    const pull = await approvedPull(world, { "app/main.tf": resource("cache") }, job());
    expect(seen(witness.assumed, signIn)).toEqual([`${READER} repo:acme/infra:pull_request sts.amazonaws.com`]);
    expect(witness.requests.filter(({ method }) => !["GET", "HEAD"].includes(method))).toEqual([]);
    expect(seen(witness.requests, ({ role }) => role)).toEqual([READER]);

    expect((await apply(world, pull, job({ "id-token": "none" }))).result).toBe("refused");
    expect(pull.replies.at(-1)).toContain("`id-token: write`");
    expect(witness.requests).toEqual([]);

    expect((await apply(world, pull, job())).result).toBe("applied");
    expect(seen(witness.assumed, signIn)).toEqual([`${WRITER} repo:acme/infra:ref:refs/heads/main sts.amazonaws.com`]);
    expect(seen(witness.requests, ({ role }) => role)).toEqual([WRITER]);
    expect(addresses(world)).toEqual(["terraform_data.cache"]);
    for (const token of tokens) expect(world.everythingSent()).not.toContain(token);
  } finally {
    witness.close();
  }
});

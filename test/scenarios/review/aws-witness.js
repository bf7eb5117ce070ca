import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { awsEndpoints } from "../../world/outside.js";

/** Stands on loopback before moto, and notes which role each request was signed as. */
export async function startWitness(moto) {
  const witness = { assumed: [], requests: [] };
  const roles = new Map();

  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming);
    const [reply] = await once(request(moto, { method, path: url, headers }).end(body), "response");
    const answer = await buffer(reply);

    const form = new URLSearchParams(String(body));
    if (form.get("Action") === "AssumeRoleWithWebIdentity") {
      const { sub, aud } = JSON.parse(Buffer.from(form.get("WebIdentityToken").split(".")[1], "base64url"));
      roles.set(/<AccessKeyId>(\w+)/.exec(answer)[1], form.get("RoleArn"));
      witness.assumed.push({ role: form.get("RoleArn"), sub, aud, token: form.get("WebIdentityToken") });
    } else {
      witness.requests.push({ method, role: roles.get(/Credential=([^/]+)/.exec(headers.authorization)?.[1]) });
    }
    response.writeHead(reply.statusCode, reply.headers).end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const env = awsEndpoints(`http://127.0.0.1:${server.address().port}`);
  return { ...witness, env, close: () => server.close().closeAllConnections() };
}

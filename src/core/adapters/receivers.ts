import { createHmac } from "node:crypto";
import { HttpClient } from "@actions/http-client";
import { Receiver } from "../domain/config/operations.js";
import { quote } from "../domain/text/quoting.js";
import type { Environment } from "./process.js";

const TIMEOUT = 5000;
const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

/** `rejected` is about one message. After `unreachable`, the next would fail too. */
export type Delivery = { kind: "delivered" } | { kind: "rejected" | "unreachable"; why: string };

/** The values of the variables that the entries of `notifications` name. They are secrets. */
export const secretsOfReceivers = (receivers: Receiver[], env: Environment): string[] =>
  receivers.flatMap(({ url_env, secret_env = "" }) =>
    [env[url_env], env[secret_env]].flatMap((value) => value?.trim() || []),
  );

/** Posts to Slack, Teams and webhooks. No error says anything of an address, which is itself a credential. */
export class Receivers {
  constructor(private readonly env: Environment) {}

  /** Whether this job has been given the receiver's variables. */
  has({ url_env, secret_env = url_env }: Receiver): boolean {
    return [url_env, secret_env].every((name) => this.env[name]?.trim());
  }

  /** `id` stays the same when a message is sent again. */
  async post({ url_env, secret_env }: Receiver, id: string, body: string): Promise<Delivery> {
    const address = this.env[url_env]?.trim() ?? "";
    const { protocol, hostname = "" } = URL.canParse(address) ? new URL(address) : {};
    if (protocol !== "https:" && !(protocol === "http:" && LOOPBACK.includes(hostname)))
      return { kind: "unreachable", why: "its address is neither `https`, nor `http` on loopback" };
    const key = secret_env === undefined ? undefined : keyIn(this.env[secret_env] ?? "");
    if (secret_env !== undefined && !key)
      return { kind: "unreachable", why: `${quote(secret_env)} is not Base64, with or without \`whsec_\` before it` };

    const headers = { "content-type": "application/json", ...(key && signed(key, id, body)) };
    const client = new HttpClient("planlock", [], { socketTimeout: TIMEOUT, allowRedirects: false });
    try {
      const { message } = await client.post(address, body, headers);
      // The reply's body is of no use, and may never end.
      message.destroy();
      const { statusCode: status = 0 } = message;
      if (status >= 200 && status < 300) return { kind: "delivered" };
      return { kind: status === 400 || status === 413 ? "rejected" : "unreachable", why: `it answered ${status}` };
    } catch {
      return {
        kind: "unreachable",
        why: `it could not be reached, or did not answer within ${TIMEOUT / 1000} seconds`,
      };
    }
  }
}

function keyIn(secret: string): Buffer | undefined {
  const [, encoded] = /^(?:whsec_)?([A-Za-z\d+/]+={0,2})$/.exec(secret.trim()) ?? [];
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64");
}

/** The headers of Standard Webhooks. */
function signed(key: Buffer, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

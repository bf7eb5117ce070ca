import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Worker } from "node:worker_threads";
import { locateTools } from "../../scripts/tools/locate.js";
import { awsEndpoints } from "./outside.js";
import { credentialOf } from "./roles.js";

const BUCKET = "state";
const REGION = "us-east-1";
// moto checks no signature, but takes a request without one for a stranger's.
const SIGNATURE = `AWS4-HMAC-SHA256 Credential=test/20260101/${REGION}/s3/aws4_request, SignedHeaders=host, Signature=0`;

// Stories read and write states synchronously, which takes a process of its own.
const REQUEST = `
  const { url, ...options } = JSON.parse(process.argv[1]);
  fetch(url, options).then(async (reply) => console.log(JSON.stringify({ status: reply.status, text: await reply.text() })));
`;

/** S3 as moto plays it, on loopback. A state's name is its key. */
export class S3Backend {
  type = "s3";
  #server;
  #front;
  #url;

  static async start() {
    const env = { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: "true" };
    const server = spawn(locateTools().moto, ["-H", "127.0.0.1", "-p", "0"], {
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const url = await new Promise((resolve, reject) => {
      createInterface(server.stderr).on("line", (line) => {
        const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
        if (address) resolve(address);
      });
      server.once("error", reject).once("exit", () => reject(new Error("moto ended before it listened.")));
    });
    const workerData = { moto: url, bucket: BUCKET };
    const front = new Worker(new URL("s3-front.js", import.meta.url), { workerData, execArgv: [] });
    const [frontUrl] = await once(front, "message");
    return new S3Backend(server, front, frontUrl);
  }

  constructor(server, front, url) {
    this.#server = server;
    this.#front = front;
    this.#url = url;
    this.env = this.envOf("writer");
    this.#request("PUT", "");
    this.#request("PUT", "?versioning", "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>");
  }

  #request(method, path, body) {
    const request = { url: `${this.#url}/${BUCKET}${path}`, method, body, headers: { authorization: SIGNATURE } };
    const { status, text } = JSON.parse(execFileSync(process.execPath, ["-e", REQUEST, JSON.stringify(request)]));
    if (status >= 300 && status !== 404) throw new Error(`moto answered ${method} ${path} with ${status}: ${text}`);
    return status === 404 ? undefined : text;
  }

  envOf(role) {
    const keys = { AWS_ACCESS_KEY_ID: credentialOf(role), AWS_SECRET_ACCESS_KEY: "moto-secret-key" };
    return { ...awsEndpoints(this.#url), ...keys };
  }

  settings(name) {
    return {
      ...{ bucket: BUCKET, key: name, region: REGION, use_lockfile: true, use_path_style: true },
      ...{ skip_credentials_validation: true, skip_requesting_account_id: true, skip_metadata_api_check: true },
    };
  }

  read(name) {
    const text = this.#request("GET", `/${name}`);
    return text && JSON.parse(text);
  }

  write(name, state) {
    this.#request("PUT", `/${name}`, JSON.stringify(state));
  }

  lockOf(name) {
    return this.read(`${name}.tflock`);
  }

  timesLocked(name) {
    return this.#request("GET", `?versions&prefix=${name}.tflock`).split("<Version>").length - 1;
  }

  async close() {
    await this.#front.terminate();
    if (this.#server.kill()) await once(this.#server, "exit");
  }
}

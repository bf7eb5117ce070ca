import { HttpClient } from "@actions/http-client";

interface Request {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

// Made at first use: in the bundles the client imports this file for undici, so either may be loaded first.
let http: HttpClient | undefined;

/** As much of `fetch` as Octokit uses. The whole one takes longer to start than all of a run's calls take with this. */
export async function fetch(url: string, { method = "GET", headers, body }: Request) {
  // It follows the runner's proxy settings, and drops the token when it is redirected to another host.
  http ??= new HttpClient("planlock", [], { keepAlive: true });
  const { message } = await http.request(method, url, body ?? null, headers);
  const bytes = Buffer.concat((await message.toArray()) as Buffer[]);
  return {
    url,
    status: message.statusCode,
    statusText: message.statusMessage,
    headers: new Map(Object.entries(message.headers).map(([name, value]) => [name, String(value)])),
    text: () => Promise.resolve(bytes.toString()),
    arrayBuffer: () => Promise.resolve(new Uint8Array(bytes).buffer),
  };
}

import { HttpClient } from "@actions/http-client";

interface Request {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

// It follows the runner's proxy settings, and drops the token when it is redirected to another host.
const http = new HttpClient("planlock", [], { keepAlive: true });

/** As much of `fetch` as Octokit uses. The whole one takes longer to start than all of a run's calls take with this. */
export async function fetch(url: string, { method = "GET", headers, body }: Request) {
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

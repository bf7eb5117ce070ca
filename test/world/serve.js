import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * Starts a server on loopback. `answer({ method, url, headers, body })` returns `{ status, headers, json, body }`, or
 * nothing for a request that it does not know. That, or an error, goes into `violations`.
 */
export async function serve(violations, answer) {
  // Story steps block the event loop, and an idle timeout that fires late would race with the next request.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { method, headers } = request;
    // A killed job leaves its request unfinished.
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    try {
      const reply = answer({ method, url: new URL(request.url, url), headers, body });
      if (!reply) throw new Error("it has no such route");
      response.writeHead(reply.status ?? 200, reply.headers).end(reply.json ? JSON.stringify(reply.json) : reply.body);
    } catch (error) {
      violations.push(`The state backend could not answer ${method} ${request.url}: ${error.message}.`);
      // The engines would try a 500 again for minutes.
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, close: () => server.close().closeAllConnections() };
}

// An `http` backend for one state, which lives in this process.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A plan is applied in another job than the one that made it, so each job serves the same address. */
const PORT = 18_431;

export const STATE_ADDRESS = `http://127.0.0.1:${PORT}/state`;

/** `json` is empty until the first apply. */
export const state = { json: "" };

export async function whileServingState(work) {
  const server = createServer(async (request, response) => {
    if (request.method === "POST") state.json = await text(request);
    response.writeHead(state.json ? 200 : 404).end(state.json);
  });
  await once(server.listen(PORT, "127.0.0.1"), "listening");
  try {
    return await work();
  } finally {
    server.close().closeAllConnections();
  }
}

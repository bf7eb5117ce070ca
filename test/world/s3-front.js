// Stands before moto, which checks no rights, and refuses what a role may not do to the bucket of states. It runs in a
// worker thread, so that it answers even while a story waits for a program synchronously.
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";
import { parentPort, workerData } from "node:worker_threads";
import { mayList, mayUse, roleOf } from "./roles.js";

const { moto, bucket } = workerData;
const DENIED =
  '<?xml version="1.0" encoding="UTF-8"?><Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>';

const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
  const { method, url, headers } = incoming;
  // Other keys, such as those of an assumed role, may do anything.
  const role = roleOf(headers.authorization) ?? "writer";
  const [, inBucket, key] = /^\/([^/?]*)\/?([^?]*)/.exec(url);
  const deny = () => response.writeHead(403, { "content-type": "application/xml" }).end(DENIED);
  if (inBucket === bucket && !(mayUse(role, method) && (key || mayList(role)))) {
    incoming.resume().on("end", deny);
    return;
  }
  const dropOnError = (error) => error && response.destroy();
  const passed = request(moto, { method, path: url, headers }, (reply) => {
    // S3 tells a role that may not list nothing about which keys exist.
    if (reply.statusCode === 404 && inBucket === bucket && !mayList(role)) reply.resume().on("end", deny);
    else pipeline(reply, response.writeHead(reply.statusCode, reply.headers), dropOnError);
  });
  pipeline(incoming, passed.on("error", dropOnError), dropOnError);
});
server.listen(0, "127.0.0.1", () => parentPort.postMessage(`http://127.0.0.1:${server.address().port}`));

/** In place of an answer: close the socket. */
export const DROP = Symbol("drop");

/** Turns a service's `json` or text `body` into bytes. */
export function encode({ status, headers, json, body = "" }) {
  if (json === undefined) return { status, headers, body: Buffer.from(body) };
  const type = { "content-type": "application/json; charset=utf-8" };
  return { status, headers: { ...type, ...headers }, body: Buffer.from(JSON.stringify(json)) };
}

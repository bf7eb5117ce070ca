// Where a job's programs end up if they reach for anything but the world's own servers.
import { once } from "node:events";
import { createServer } from "node:http";

/** A proxy, and every cloud's endpoint, that passes nothing on. It adds each request to `violations`. */
export async function startOutside(violations) {
  const note = ({ method, url }) => violations.push(`${method} ${url} would have left this machine.`);
  const server = createServer((request, response) => (note(request), response.writeHead(403).end()));
  server.on("connect", (request, socket) => {
    note(request);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}`;
  const local = "127.0.0.1,localhost,.localhost";
  return {
    env: {
      ...{ HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: local, https_proxy: url, http_proxy: url, no_proxy: local },
      ...awsEndpoints(url),
      GCE_METADATA_HOST: host,
      GOOGLE_STORAGE_CUSTOM_ENDPOINT: `${url}/storage/v1/`,
      ARM_METADATA_HOSTNAME: host,
      ARM_MSI_ENDPOINT: url,
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** The S3 backend's sign-in overlooks the general variable, so STS and IAM have their own. */
export const awsEndpoints = (url) => ({ AWS_ENDPOINT_URL: url, AWS_ENDPOINT_URL_STS: url, AWS_ENDPOINT_URL_IAM: url });

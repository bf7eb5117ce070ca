// A machine for the installer to work on: an empty tools directory, a PATH of stand-ins and a loopback release mirror.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { installTools } from "../../../scripts/tools/install.js";

export const printing = (text) => `#!/bin/sh\necho '${text}'\n`;

export async function startMachine() {
  const root = mkdtempSync(join(tmpdir(), "planlock tools-"));
  const releases = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(releases.has(request.url) ? 200 : 404).end(releases.get(request.url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const directory = join(root, "tools");
  const env = {
    PATH: [join(root, "bin"), join(root, "later")].join(":"),
    PLANLOCK_TOFU_RELEASES_URL: `http://127.0.0.1:${server.address().port}/mirror/`,
  };
  const log = [];
  return {
    root,
    directory,
    releases,
    requests,
    log,
    install: (...names) => installTools(names, { directory, env, log: (line) => log.push(line) }),
    addProgram(relativePath, text) {
      const path = join(root, relativePath);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { mode: 0o755 });
      return path;
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
      rmSync(root, { recursive: true });
    },
  };
}

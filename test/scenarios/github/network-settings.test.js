import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { Git } from "../../../src/core/adapters/git/git.js";
import { networkSettingsOf } from "../../../src/core/adapters/git/network-settings.js";
import { story } from "../../world/story.js";

function configured(world, text) {
  const file = join(world.dir, "gitconfig");
  writeFileSync(file, text);
  return { GIT_CONFIG_GLOBAL: file, GIT_CONFIG_NOSYSTEM: "1" };
}

story("only the proxy and the certificates are taken from the machine", { needs: [] }, async (world) => {
  const env = configured(
    world,
    `[http]\nsslCAInfo = /etc/company ca.pem\nsslVerify = false\nextraHeader = A: b\nproxy =\n[http "https://git.test/"]\nsslCert = mine.pem\n[core]\nautocrlf = true\n`,
  );
  expect(await networkSettingsOf(new Git(world.dir, { PATH: process.env.PATH, ...env }))).toEqual([
    ["http.sslcainfo", "/etc/company ca.pem"],
    ["http.proxy", ""],
    ["http.https://git.test/.sslcert", "mine.pem"],
  ]);
});

story("an action fetches and pushes through the proxy of the machine's git", { needs: [] }, async (world) => {
  const seen = [];
  const proxy = createServer((asked, response) => {
    const { pathname, search } = new URL(asked.url);
    seen.push(pathname);
    const onward = request(world.url + pathname + search, { method: asked.method, headers: asked.headers });
    asked.pipe(onward).on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    const pull = world.openPull({ files: { "notes.txt": "text" } });
    const env = configured(world, `[http "${world.serverUrl}"]\nproxy = http://127.0.0.1:${proxy.address().port}\n`);
    // Git passes by any proxy for the hosts in these, and the API's calls need only the fake's address there.
    const { hostname } = new URL(world.url);
    await world.last({ env: { ...env, no_proxy: hostname, NO_PROXY: hostname } });
    expect(pull.gate.state).toBe("success");
    expect(seen).toEqual(
      expect.arrayContaining(["upload", "receive"].map((kind) => `/acme/infra.git/git-${kind}-pack`)),
    );
  } finally {
    proxy.close().closeAllConnections();
  }
});

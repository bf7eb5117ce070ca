import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startFakeGitHub } from "../fake-github/server.js";
import { PEOPLE, TRIGGERS } from "./defaults.js";
import { GcsBackend } from "./gcs-backend.js";
import { HcpBackend } from "./hcp-backend.js";
import { startOutside } from "./outside.js";
import { S3Backend } from "./s3-backend.js";
import { World } from "./world.js";

const BACKENDS = { s3: S3Backend, gcs: GcsBackend, hcp: HcpBackend };

/** See README.md. The caller must `close()` the world. */
export async function startWorld({ files = {}, people, on, settings, backend, ...defaults } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "planlock-world-")));
  const github = await startFakeGitHub({
    dir: join(dir, "github"),
    people: { ...PEOPLE, ...people },
    on: { ...TRIGGERS, ...on },
  });
  Object.assign(github.hub.settings, settings);
  const { violations } = github.hub;
  const states = await BACKENDS[backend]?.start({ dir, violations });
  const world = new World(dir, github, defaults, states, await startOutside(violations));
  try {
    world.push("main", { "README.md": "# infra\n", ...world.resolveFiles(files) }, { by: "maya" });
  } catch (error) {
    await world.close();
    throw error;
  }
  world.events.length = 0;
  return world;
}

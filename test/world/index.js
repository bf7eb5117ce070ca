import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startFakeGitHub } from "../fake-github/server.js";
import { PEOPLE, TRIGGERS } from "./defaults.js";
import { startOutside } from "./outside.js";
import { S3Backend } from "./s3-backend.js";
import { World } from "./world.js";

/** See README.md. The caller must `close()` the world. */
export async function startWorld({ files = {}, people, on, settings, backend, ...defaults } = {}) {
  const s3 = backend === "s3" ? await S3Backend.start() : undefined;
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "planlock-world-")));
  const github = await startFakeGitHub({
    dir: join(dir, "github"),
    people: { ...PEOPLE, ...people },
    on: { ...TRIGGERS, ...on },
  });
  Object.assign(github.hub.settings, settings);
  const world = new World(dir, github, defaults, s3, await startOutside(github.hub.violations));
  try {
    world.push("main", { "README.md": "# infra\n", ...world.resolveFiles(files) }, { by: "maya" });
  } catch (error) {
    await world.close();
    throw error;
  }
  world.events.length = 0;
  return world;
}

import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startFakeGitHub } from "../fake-github/server.js";
import { PEOPLE, TRIGGERS } from "./defaults.js";
import { World } from "./world.js";

/** See README.md. The caller must `close()` the world. */
export async function startWorld({ files = {}, people, on, settings, ...defaults } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "planlock-world-")));
  const github = await startFakeGitHub({
    dir: join(dir, "github"),
    people: { ...PEOPLE, ...people },
    on: { ...TRIGGERS, ...on },
  });
  Object.assign(github.hub.settings, settings);
  const world = new World(dir, github, defaults);
  try {
    world.push("main", { "README.md": "# infra\n", ...world.resolveFiles(files) }, { by: "maya" });
  } catch (error) {
    await world.close();
    throw error;
  }
  world.events.length = 0;
  return world;
}

import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { locateTools } from "../../../scripts/tools/locate.js";

/** The `env` of a run in which `script` stands in front of the real OpenTofu, whose path it finds in REAL_ENGINE. */
export function wrapEngine(world, script) {
  const bin = join(world.dir, "wrapped-engine");
  mkdirSync(bin);
  writeFileSync(join(bin, "tofu"), script, { mode: 0o755 });

  return {
    PATH: [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    REAL_ENGINE: locateTools().tofu,
  };
}

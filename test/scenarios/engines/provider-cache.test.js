import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "@jest/globals";
import { zipSync } from "fflate";
import { locateTools } from "../../../scripts/tools/locate.js";
import { story } from "../../world/story.js";
import { PLATFORM } from "./releases.js";

const ADDRESS = "registry.terraform.io/hashicorp/null";
const ROOTS = ["a", "b", "c", "d"];
const resource = (name) => `resource "null_resource" "${name}" {}\n`;
const inEach = (file, text) => Object.fromEntries(ROOTS.map((root) => [`${root}/${file}`, text]));
const count = (text, part) => text.split(part).length - 1;

/** Serves the real provider as a zip, which `init` must unpack as it does a download. */
function packedOrigin(world) {
  const tools = locateTools();
  const unpacked = join(dirname(tools.providers), "mirror", ADDRESS);
  const [version] = readdirSync(unpacked);
  const source = join(unpacked, version, PLATFORM);
  const files = readdirSync(source).map((name) => [name, readFileSync(join(source, name))]);
  const zip = zipSync(Object.fromEntries(files), { level: 0, os: 3, attrs: 0o100755 << 16 });

  const folder = join(world.dir, "origin");
  const path = join(folder, ADDRESS, `terraform-provider-null_${version}_${PLATFORM}.zip`);
  const env = { TF_CLI_CONFIG_FILE: join(folder, "cli.tfrc"), CHECKPOINT_DISABLE: "1" };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, zip);
  writeFileSync(env.TF_CLI_CONFIG_FILE, `provider_installation {\n  filesystem_mirror { path = "${folder}" }\n}\n`);
  writeFileSync(join(folder, "main.tf"), resource("a"));
  execFileSync(tools.terraform, ["init"], { cwd: folder, env });
  return {
    env,
    program: files.map(([name]) => name).find((name) => name.startsWith("terraform-provider")),
    lockFile: readFileSync(join(folder, ".terraform.lock.hcl"), "utf8"),
    works: (works) => writeFileSync(path, works ? zip : "not a zip"),
  };
}

/** An entry with another program in the provider's place, and a file that is meant for the workspace. */
function alter(world, entry, program) {
  const folder = join(world.dir, "altered");
  const members = [`.git/planlock-provider/${program}`, "a/planted.txt"];
  for (const member of members) {
    mkdirSync(dirname(join(folder, member)), { recursive: true });
    writeFileSync(join(folder, member), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  }
  const compression = entry.uploaded[0] === 0x1f ? "--gzip" : "--zstd";
  entry.uploaded = execFileSync("tar", ["-c", compression, ...members], { cwd: folder });
}

story(
  "stacks that initialise side by side fetch a provider once, and the cache never decides which",
  {
    engine: "terraform",
    needs: ["terraform", "providers"],
    inputs: { parallelism: 4 },
    files: (world) => Object.fromEntries(ROOTS.map((root) => [`${root}/backend.tf`, world.backend(root)])),
  },
  async (world) => {
    const origin = packedOrigin(world);
    world.defaults.env = origin.env;
    const pull = world.openPull({
      files: { ...inEach(".terraform.lock.hcl", origin.lockFile), ...inEach("main.tf", resource("first")) },
    });
    const cold = await world.last();
    expect(cold.result).toBe("planned");
    expect(count(cold.log, "Installing hashicorp/null")).toBe(1);
    expect(world.hub.caches).toMatchObject([{ key: expect.stringContaining(ADDRESS), listed: true }]);

    origin.works(false);
    pull.push(inEach("main.tf", resource("second")));
    const warm = await world.last();
    expect(warm.result).toBe("planned");
    expect(count(warm.log, "Using previously-installed hashicorp/null")).toBe(ROOTS.length);

    origin.works(true);
    alter(world, world.hub.caches[0], origin.program);
    pull.push(inEach("main.tf", resource("third")));
    const altered = await world.last();
    expect(altered.result).toBe("planned");
    expect(altered.log).toContain("its entry does not match the lock file");
    expect(existsSync(join(altered.workspace, "a/planted.txt"))).toBe(false);

    // A comment's run may not write to the cache, and here it cannot read it either.
    world.faults.inject("cache/GetCacheEntryDownloadURL", "error-before", { status: 403 });
    pull.approve("tomas");
    pull.say("mira", "planlock apply");
    const applied = await world.last();
    expect(applied.result).toBe("applied");
    expect(applied.log).toMatch(/Failed to restore[^]*cache write denied/);
    for (const root of ROOTS) expect(world.resources(root)).toHaveProperty(["null_resource.third"]);
  },
);

story(
  "a Terragrunt unit's provider is cached too",
  { engine: "terraform", needs: ["terraform", "terragrunt", "providers"] },
  async (world) => {
    const origin = packedOrigin(world);
    world.openPull({
      files: {
        "module/main.tf": resource("a"),
        "unit/terragrunt.hcl": 'terraform {\n  source = "../module"\n}\n',
        "unit/backend.tf": world.backend("unit"),
        "unit/.terraform.lock.hcl": origin.lockFile,
      },
    });
    expect((await world.last({ env: origin.env })).result).toBe("planned");
    expect(world.hub.caches).toMatchObject([{ listed: true }]);
  },
);

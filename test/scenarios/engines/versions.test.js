import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { downloads, otherVersionOnPath, publish } from "./releases.js";

const RESOURCE = 'resource "terraform_data" "a" {}\n';
const requiring = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const backends = (world, ...names) =>
  Object.fromEntries(names.map((name) => [`${name}/backend.tf`, world.backend(name)]));

function apply(world, pull, options) {
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  return world.last(options);
}

story(
  "a pull request that bumps the engine version plans and applies with that version",
  { files: (world) => backends(world, "app", "db", "legacy") },
  async (world) => {
    const old = otherVersionOnPath(world, "tofu");
    const bumped = publish(world, "tofu");
    world.defaults.env = old.env;
    world.push("main", {
      ".opentofu-version": `${old.version}\n`,
      "legacy/.tool-versions": `nodejs 24.1.0\nopentofu ${old.version}\n`,
      "app/main.tf": RESOURCE,
      "db/main.tf": RESOURCE,
    });

    const pull = world.openPull({ files: { ".opentofu-version": `${bumped}\n`, "legacy/main.tf": RESOURCE } });
    expect((await world.last()).result).toBe("planned");
    expect(downloads(world)).toHaveLength(1);

    expect((await apply(world, pull)).result).toBe("applied");
    const written = ["app", "db", "legacy"].map((name) => world.state(name).terraform_version);
    expect(written).toEqual([bumped, bumped, old.version]);
    expect(world.calls.filter(({ kind }) => kind === "cache")).toEqual([]);
  },
);

story(
  "an apply uses the plan's version, though the one on PATH meets required_version too",
  { engine: "terraform", files: (world) => backends(world, "app") },
  async (world) => {
    const newest = publish(world, "terraform");
    const pull = world.openPull({
      files: {
        ".github/planlock.yml": `
engine: { name: terraform }
workflows:
  - tag_query: ""
    plan: [{ type: init }, { type: run, cmd: [terraform, version], capture_output: true }, { type: plan }]
`,
        "app/main.tf": `${requiring(">= 1.5")}\n${RESOURCE}`,
      },
    });
    const planned = await world.last({ engine: "tofu" });
    expect(planned.result).toBe("planned");
    expect(planned.log).toContain(`Terraform v${newest}`);

    const { env } = otherVersionOnPath(world, "terraform");
    expect((await apply(world, pull, { env })).result).toBe("applied");
    expect(world.state("app").terraform_version).toBe(newest);
  },
);

story(
  "an engine that cannot be installed fails its own stack, and says why",
  { needs: ["tofu", "terraform"], files: (world) => backends(world, "altered", "unknown", "unmet", "sound") },
  async (world) => {
    const version = publish(world, "terraform", { checksum: "f".repeat(64) });
    const pull = world.openPull({
      files: {
        ".github/planlock.yml": `
workflows:
  - { tag_query: "dir:altered", engine: { name: terraform, version: ${version} } }
  - { tag_query: "dir:unmet", engine: { name: terraform } }
`,
        "altered/main.tf": RESOURCE,
        "unknown/.opentofu-version": "1.99.0\n",
        "unmet/main.tf": requiring("~> 9.0"),
        "sound/main.tf": RESOURCE,
      },
    });
    const { log } = await world.last();

    const body = pull.comment;
    expect(body).toMatch(/terraform_[\w.]+zip` does not have the checksum/);
    expect(body).toMatch(/`unknown\/.opentofu-version` asks for tofu `1.99.0`, which could not be installed.*404/);
    expect(body).toContain("`~> 9.0`, which could not be installed: no release matches");
    expect(log).not.toContain("Installed terraform");
    expect(log).toMatch(/sound: 1 /);
    expect(pull.gate.state).not.toBe("success");
  },
);

// Plans whose large parts are stored beside them, in pieces.
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { unzip } from "../../../src/core/adapters/unzip.js";
import { sha256 } from "../../../src/core/domain/digest.js";
import { story } from "../../world/story.js";
import { command } from "../locks/events.js";
import { laptop } from "../../world/laptop.js";
import { apply, approvedPull, resource } from "../spine/app.js";
import { expectRefusedApply } from "../spine/refusal.js";

const BUILD = `hooks:
  plan:
    pre:
      - { type: run, cmd: [sh, -c, 'cp "$BUILT" function.zip'] }
`;
const deploying = (zip) => `resource "terraform_data" "function" {
  input = "../function.zip"

  provisioner "local-exec" {
    command = "sha256sum \${self.input} | grep ${sha256(zip)}"
  }
}
`;

const artifactFor = (world, purpose) => world.artifacts.find(({ name }) => name.startsWith(`planlock-${purpose}-`));
const piecesIn = ({ files }) => Object.keys(files).filter((file) => file.endsWith(".piece"));

story(
  "a large file that two stacks deploy is stored once, reaches both applies and can be unsealed",
  {
    files: (world) => ({
      ".github/planlock.yml": BUILD,
      ...Object.fromEntries(["app", "dns"].map((name) => [`${name}/backend.tf`, world.backend(name)])),
    }),
  },
  async (world) => {
    const [zip, built] = [randomBytes(300_000), join(world.dir, "built.zip")];
    writeFileSync(built, zip);
    const changed = { "app/main.tf": deploying(zip), "dns/main.tf": deploying(zip) };
    const pull = await approvedPull(world, changed, { env: { BUILT: built } });
    const plans = artifactFor(world, "plans");
    const [piece, ...others] = piecesIn(plans);
    expect(others).toEqual([]);
    expect(plans.zip.length).toBeLessThan(zip.length * 1.1);

    const intact = { ...plans };
    plans.replace({ ...plans.files, [piece]: Buffer.from("another") });
    await expectRefusedApply(world, pull, { cause: /plan of `app` has been altered/, remedy: /`planlock plan`/ });
    Object.assign(plans, intact);
    expect((await apply(world, pull)).result).toBe("applied");

    const me = await laptop(world);
    const { files } = artifactFor(world, "applied");
    const sealed = Object.keys(files).find((file) => file.startsWith("dns"));
    const unseal = () => me.planlock(["unseal", sealed], { env: { PLANLOCK_KEY: world.key }, encoding: "buffer" });
    writeFileSync(me.path(sealed), files[sealed]);
    expect(String((await unseal()).stderr)).toContain("Unzip the whole artifact");
    writeFileSync(me.path(piece), files[piece]);
    const entries = unzip((await unseal()).stdout, () => true);
    expect(sha256(entries["workspace/function.zip"])).toBe(sha256(zip));
  },
);

const [OLD, NEW] = ["a", "b"].map((letter) => letter.repeat(100_000));

story(
  "a rollback is judged by a plan whose JSON is in pieces",
  {
    files(world) {
      world.seed("app", { server: { input: OLD } });
      return { "app/backend.tf": world.backend("app"), "app/main.tf": resource("server", OLD) };
    },
  },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": resource("server", NEW) });
    expect((await apply(world, pull)).result).toBe("applied");
    expect(piecesIn(artifactFor(world, "applied"))).toHaveLength(1);

    // Without the applied plan, the rollback would not count as safe, and would wait for an approval.
    expect((await command(world, pull, "mira", "planlock rollback")).result).toBe("rolled-back");
    expect(world.resources("app")["terraform_data.server"].input.value).toBe(OLD);
  },
);

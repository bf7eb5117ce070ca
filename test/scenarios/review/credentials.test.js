import { expect } from "@jest/globals";
import { encryptionOf } from "../../world/encryption.js";
import { story } from "../../world/story.js";
import { apply, approvedPull } from "../spine/app.js";
import { addresses, appWith, resource } from "./stacks.js";

story(
  "`modules-token` fetches a private module, and an unpinned source and a backend password get warnings",
  { files: appWith({}, { "modules/cache/main.tf": resource("cache") }) },
  async (world) => {
    const token = world.token({ contents: "read" });
    const source = `git::${world.serverUrl}/acme/infra.git//modules/cache`;
    const pull = world.openPull({ files: { "app/main.tf": `module "cache" {\n  source = "${source}"\n}\n` } });
    const without = await world.last();
    expect(without.result).toBe("plan-failed");
    expect(pull.comment).toContain("Failed to download module");

    world.stateBackend.password = "backend-9d41c7";
    const inputs = { "modules-token": token, "backend-config": "password=backend-9d41c7" };
    expect((await without.rerun({ inputs })).result).toBe("planned");
    expect(pull.comment).toContain("Nothing pins the source of `module.cache`");
    expect(pull.comment).toMatch(/`password` holds a credential.*`TF_HTTP_PASSWORD`/);

    pull.approve("tomas");
    expect((await apply(world, pull, { inputs })).result).toBe("applied");
    expect(addresses(world)).toEqual(["module.cache.terraform_data.cache"]);
    for (const secret of [token, "backend-9d41c7"]) expect(world.everythingSent()).not.toContain(secret);
  },
);

const TF_ENCRYPTION = encryptionOf(["state", "plan"], { enforced: true });

story(
  "a stack with OpenTofu's state and plan encryption is planned again, compared, applied and read back",
  { files: appWith({}), env: { TF_ENCRYPTION } },
  async (world) => {
    const grant = resource("user") + resource("grant", "${terraform_data.user.id}:reader");
    const pull = await approvedPull(world, { "app/main.tf": grant });
    world.push("main", { "app/notes.tf": "# Makes the plan stale.\n" });
    expect((await apply(world, pull)).result).toBe("applied");
    expect(world.state("app")).toHaveProperty("encrypted_data");

    pull.push({ "app/main.tf": grant + resource("cache") });
    await world.last();
    expect(pull.gate.description).toBe("Plan: 1 to add.");
    expect(world.everythingSent()).not.toContain("a passphrase for the tests");
  },
);

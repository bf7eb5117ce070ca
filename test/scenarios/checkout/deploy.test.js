import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { basicCredentials } from "../../../src/core/adapters/git/remote.js";
import { story } from "../../world/story.js";
import { command, open } from "../locks/events.js";
import { installed } from "../review/installed.js";
import { commit, gitmodules, LFS, withLfs } from "./job.js";

const queue = (version) => ({ "queue/main.tf": `resource "terraform_data" "q" {\n  input = "${version}"\n}\n` });
const APP = `module "queue" {
  source = "../vendor/queue"
}
resource "terraform_data" "upload" {
  input = file("\${path.module}/bundle.zip")
}
`;
/** Keeps what a step can see of the job's credentials. */
const LOOK_AROUND = 'env >>"$SEEN"; cat "$PLANLOCK_ROOT"/.git/config "$PLANLOCK_ROOT"/.git/modules/*/config >>"$SEEN"';

for (const engine of ["tofu", "terraform"])
  story(
    `a submodule's new commit and an LFS file's bytes are deployed, or the stack is refused (${engine})`,
    { needs: [engine, "git-lfs"], engine, inputs: { engine } },
    async (world) => {
      const { repository } = world.hub;
      const modulesToken = world.token({ contents: "read" });
      const library = world.hub.addRepository("acme/library", [modulesToken]);
      const [v1, v2] = ["library-v1", "library-v2"].map((version) => commit(library, queue(version)));
      const hooks = { all: { post: [{ type: "run", cmd: ["sh", "look.sh"], run_on: "always" }] } };
      world.push("main", {
        ...{ ".github/planlock.yml": JSON.stringify({ hooks }), "look.sh": LOOK_AROUND },
        ...{ ".gitattributes": LFS, ".gitmodules": gitmodules({ vendor: "../library" }), vendor: { submodule: v1 } },
        ...{
          "app/backend.tf": world.backend("app"),
          "app/main.tf": APP,
          "app/bundle.zip": repository.storeInLfs("old"),
        },
      });
      const SEEN = join(world.dir, "seen");
      const inputs = { "modules-token": modulesToken };
      const job = { inputs, env: { ...withLfs(world), ...installed("git-lfs", engine), SEEN } };

      const files = { vendor: { submodule: v2 }, "app/bundle.zip": repository.storeInLfs("real bytes") };
      const pull = await open(world, { files }, { inputs, env: { ...installed(engine), SEEN } });
      expect(pull.gate.state).toBe("failure");
      expect(pull.comment).toMatch(/bundle\.zip.* is in Git LFS.*Install .*git-lfs/s);

      await command(world, pull, "mira", "planlock plan", job);
      expect(pull.comment).toContain("library-v2");
      pull.approve("tomas");
      expect((await command(world, pull, "mira", "planlock apply", { env: job.env })).result).toBe("refused");
      expect(pull.replies.at(-1)).toMatch(/submodule .*vendor.* could not be fetched.*modules-token/s);
      expect(world.resources("app")).toEqual({});

      expect((await command(world, pull, "mira", "planlock apply", job)).result).toBe("applied");
      expect(world.resources("app")).toMatchObject({
        "module.queue.terraform_data.q": { input: { value: "library-v2" } },
        "terraform_data.upload": { input: { value: "real bytes" } },
      });
      expect(pull.gate.state).toBe("success");

      const seen = readFileSync(SEEN, "utf8");
      expect(seen).toContain("acme/library");
      for (const token of world.hub.tokens.keys())
        for (const secret of [token, basicCredentials(token)]) expect(seen).not.toContain(secret);
    },
  );

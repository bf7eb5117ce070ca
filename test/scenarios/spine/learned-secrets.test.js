import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { apply, approvedPull } from "./app.js";

const MAIN = `variable "tier" {
  default   = "prod"
  sensitive = true
}

resource "terraform_data" "prod" {
  triggers_replace = var.tier
}
`;

story(
  "a sensitive value hides no name of a stack or a resource that it is part of",
  { files: (world) => ({ "envs/prod/backend.tf": world.backend("app") }) },
  async (world) => {
    world.seed("app", { prod: { triggers_replace: "old" } });
    const pull = await approvedPull(world, { "envs/prod/main.tf": MAIN });
    expect(pull.comment).toContain("`terraform_data.prod`");
    expect(pull.comment).toContain("| `envs/prod` |");
    expect((await apply(world, pull)).summary).toContain("Applied: `envs/prod`");
  },
);

const NAMESAKE = `variable "db_name" {
  default   = "prod"
  sensitive = true
}

resource "terraform_data" "db" {
  for_each = toset(["prod"])
  input    = var.db_name
}

resource "terraform_data" "later" {
  depends_on = [terraform_data.db]
  provisioner "local-exec" {
    command = "exit 1"
  }
}
`;

story(
  "a failed apply knows what it did, although a sensitive value is a key and the stack's name",
  { files: (world) => ({ "prod/backend.tf": world.backend("app") }) },
  async (world) => {
    const pull = await approvedPull(world, { "prod/main.tf": NAMESAKE });
    pull.say("mira", "planlock apply");
    await world.last();
    expect(pull.replies.at(-1)).toContain('Done:\n- `terraform_data.db["***"]`');
  },
);

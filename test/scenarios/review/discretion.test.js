import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { apply, approvedPull } from "../spine/app.js";
import { open } from "../locks/events.js";
import { appWith, CONFIG, resource } from "./stacks.js";

story(
  "`redact` masks its matches, and a diff that two stacks share is shown once",
  { files: (world) => appWith({ redact: ["acct-\\d+"] }, { "web/backend.tf": world.backend("web") })(world) },
  async (world) => {
    const code = resource("billing", "payer acct-4711093");
    const pull = await open(world, { files: { "app/main.tf": code, "web/main.tf": code } });

    expect(pull.comment).toContain("app and web, each: 1 to add");
    expect(pull.comment.match(/payer /g)).toHaveLength(1);
    expect(world.everythingSent()).not.toContain("4711093");
  },
);

const database = (engine) => `resource "terraform_data" "database" {
  triggers_replace = "${engine}"

  provisioner "local-exec" {
    command = "echo host-zebra; false"
  }
}

output "host" {
  value = "host-zebra"
}
`;

story(
  "`plan.show: addresses` shows no value, in a plan or in a failed apply",
  { files: appWith({ plan: { show: "addresses" } }) },
  async (world) => {
    world.seed("app", { database: { triggers_replace: "old-zebra" } });
    const pull = await approvedPull(world, { "app/main.tf": database("new-zebra") });
    expect(pull.comment).toMatch(/`terraform_data\.database`.*destroyed.*`triggers_replace`/);

    expect((await apply(world, pull)).result).toBe("apply-failed");
    expect(pull.replies.at(-1)).toContain("local-exec provisioner error");
    expect(world.everythingSent().match(/.*zebra.*/g)).toBeNull();
  },
);

const PRINT_PASSWORD = { type: "run", cmd: ["sh", "-c", 'echo "password $DB_PASSWORD"'] };

story(
  "a pattern or a sensitive value leaves a drift issue's command and links whole, and a step's output masked",
  {
    files: (world) => ({
      [CONFIG]: JSON.stringify({
        redact: ["\\d{12}", "\\b[0-9a-f]{8,}\\b"],
        workflows: [{ tag_query: "", plan: [{ type: "init" }, PRINT_PASSWORD, { type: "plan" }] }],
      }),
      "111111111111/backend.tf": world.backend("app"),
      "111111111111/main.tf": `resource "terraform_data" "db" {\n  input = sensitive("acme")\n}\n`,
      "postgres/backend.tf": world.backend("postgres"),
    }),
  },
  async (world) => {
    world.schedule();
    const run = await world.last({ action: "drift-check", env: { DB_PASSWORD: "postgres" } });

    const [{ title, body }] = world.issues;
    expect(title).toContain("111111111111");
    expect(body).toMatch(/planlock apply [0-9a-f]{8}/);
    expect(body).toMatch(/\/acme\/infra\/actions\/runs\/\d+/);
    expect(world.everythingSent()).toContain("password ***");
    expect(world.everythingSent()).not.toContain("password postgres");
    expect(run.outputs.drifted).toBe('["111111111111"]');
  },
);

import { expect } from "@jest/globals";
import { onBothEngines } from "../../world/story.js";
import { apply, approvedPull } from "./app.js";

const SECRETS = {
  variable: "planted-variable-7f3a91",
  rotated: "planted-rotation-c04be2",
  attribute: "planted-attribute-52d6e8",
  output: "planted-output-9b17aa",
  backend: "planted-backend-e83c45",
};

const MAIN = `variable "password" {
  sensitive = true
}

resource "terraform_data" "login" {
  input = var.password
}

resource "terraform_data" "token" {
  input = sensitive("${SECRETS.attribute}")
}

output "connection" {
  value     = "${SECRETS.output}"
  sensitive = true
}
`;

// `output` loses the mark that `input` has, so the engine prints this command, its output and its error in clear.
const FAILS_ALOUD = `resource "terraform_data" "migration" {
  provisioner "local-exec" {
    command = "echo refused \${nonsensitive(sensitive(terraform_data.login.output))}; exit 1"
  }
}
`;

/** Base64 gives another text at each of three offsets. The ends depend on the neighbours, so they are cut. */
const formsOf = (secret) => [secret, ...["", "-", "--"].map((lead) => btoa(lead + secret).slice(4, -4))];

function expectNothingLeaked(world) {
  const sent = world.everythingSent();
  const forms = [...Object.values(SECRETS), world.key].flatMap(formsOf);
  expect(sent.split("\n").filter((line) => forms.some((form) => line.includes(form)))).toEqual([]);
}

onBothEngines(
  "planted secrets reach no comment, log, output, ledger or artifact",
  {
    files: (world) => ({ "app/backend.tf": world.backend("app") }),
    inputs: { "backend-config": `password=${SECRETS.backend}` },
    env: { TF_VAR_password: SECRETS.variable },
  },
  async (world) => {
    world.stateBackend.password = SECRETS.backend;
    const pull = await approvedPull(world, { "app/main.tf": MAIN });
    expect((await apply(world, pull)).result).toBe("applied");
    for (const name of ["variable", "attribute", "output"])
      expect(JSON.stringify(world.state("app"))).toContain(SECRETS[name]);
    expectNothingLeaked(world);

    // The rest tests planlock's masking by value, which is the same for both engines.
    if (world.engine === "terraform") return;

    // The plan of an update prints the old `output`, and the job no longer has that value among its variables.
    world.defaults.env.TF_VAR_password = SECRETS.rotated;
    pull.push({
      "app/main.tf": MAIN.replace('sensitive("planted', 'sensitive("new-planted'),
      "app/migration.tf": FAILS_ALOUD,
    });
    await world.last();
    expect(pull.comment).toContain("terraform_data.login will be updated in-place");
    expectNothingLeaked(world);

    pull.approve("tomas");
    expect((await apply(world, pull)).result).toBe("apply-failed");
    expect(pull.replies.at(-1)).toContain("echo refused ");
    expectNothingLeaked(world);
  },
);

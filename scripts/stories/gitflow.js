// Gitflow from an unchanged Stategraph file: each destination branch has a state and variables of its own.
export const needs = ["tofu"];

// No two pull requests are open into one branch, so a push to it has no gate to recompute.
export const options = {
  on: { pull_request: { types: ["opened", "closed"] }, issue_comment: { types: ["created"] } },
};

const ENVIRONMENTS = ["dev", "staging", "production"];

const workflow = (environment) => `
  - tag_query: dest_branch:${environment}
    plan:
      - { type: env, name: ENVIRONMENT, cmd: [echo, ${environment}] }
      - { type: init, extra_args: ["-backend-config=config/\${ENVIRONMENT}.tfbackend"] }
      - { type: plan, extra_args: ["-var-file=config/\${ENVIRONMENT}.tfvars"] }
    apply:
      - { type: env, name: ENVIRONMENT, cmd: [echo, ${environment}] }
      - { type: init, extra_args: ["-backend-config=config/\${ENVIRONMENT}.tfbackend"] }
      - { type: apply }`;

const CONFIGURATION = `destination_branches:
  - { branch: main, source_branches: [staging, hotfix/*] }
  - { branch: staging, source_branches: [dev] }
  - { branch: dev, source_branches: ["*", "!main", "!staging"] }
tags:
  dest_branch: { production: ^main$, staging: ^staging$, dev: ^dev$ }
workflows:${ENVIRONMENTS.map(workflow).join("")}
`;

const resource = (name) => ({
  [`app/${name}.tf`]: `resource "terraform_data" "${name}" {\n  input = "${name} for \${var.audience}"\n}\n`,
});

export function files(world) {
  const audiences = { dev: "developers", staging: "testers", production: "customers" };
  const settings = ENVIRONMENTS.flatMap((name) => [
    [`app/config/${name}.tfbackend`, `address = "${world.stateBackend.address(name)}"\n`],
    [`app/config/${name}.tfvars`, `audience = "${audiences[name]}"\n`],
  ]);
  return {
    ".stategraph/config.yml": CONFIGURATION,
    "app/main.tf": 'terraform {\n  backend "http" {}\n}\n\nvariable "audience" {}\n',
    ...Object.fromEntries(settings),
  };
}

export async function play(world, stage) {
  for (const branch of ["dev", "staging"]) world.push(branch, {});
  const contents = (name) => Object.values(world.resources(name)).map(({ input }) => input.value);
  const expected = { dev: [], staging: [], production: [] };

  const runAll = () => Promise.all([...world.events].map((event) => world.run(event)));

  /** Pull requests into different branches share no state, so their runs go side by side. */
  async function ship(...changes) {
    const pulls = changes.map(({ request }) => world.openPull({ author: "mira", ...request }));
    const gates = () =>
      changes.map(
        ({ request: { base } }, index) =>
          pulls[index].statuses[base === "main" ? "planlock/gate" : `planlock/gate/${base}`]?.state,
      );
    await runAll();
    for (const pull of pulls) stage.show(pull);
    stage.expect(
      "each destination's own gate is shut",
      gates(),
      changes.map(() => "pending"),
    );

    for (const pull of pulls) {
      pull.approve("tomas");
      pull.say("mira", "terrateam apply");
    }
    await runAll();
    for (const { environment, inputs } of changes) expected[environment] = inputs;
    const states = Object.fromEntries(ENVIRONMENTS.map((name) => [name, contents(name)]));
    const claims = changes.map(({ environment, inputs }) => `${environment} has ${inputs.join(" and ")}`);
    stage.expect(`${claims.join(", ")}, and no other state changed`, states, expected);
    stage.expect(
      "the gates are open",
      gates(),
      changes.map(() => "success"),
    );

    for (const pull of pulls) pull.merge("mira");
    await runAll();
    for (const pull of pulls) stage.show(pull);
  }

  stage.step("A feature goes into dev, and a hotfix straight into main: each planned, approved, applied and merged.");
  await ship(
    {
      request: { branch: "feature/search", base: "dev", files: resource("search") },
      environment: "dev",
      inputs: ["search for developers"],
    },
    {
      request: { branch: "hotfix/limit", base: "main", files: resource("limit") },
      environment: "production",
      inputs: ["limit for customers"],
    },
  );

  stage.step("A release takes dev to staging.");
  await ship({ request: { branch: "dev", base: "staging" }, environment: "staging", inputs: ["search for testers"] });

  stage.step("The release goes on from staging to main, and the hotfix is merged back into dev.");
  await ship(
    {
      request: { branch: "staging", base: "main" },
      environment: "production",
      inputs: ["limit for customers", "search for customers"],
    },
    {
      request: { branch: "hotfix/limit", base: "dev" },
      environment: "dev",
      inputs: ["limit for developers", "search for developers"],
    },
  );

  stage.step("A feature tries to go straight into main.");
  const stateCalls = () => world.calls.filter(({ kind }) => kind === "state").length;
  const before = stateCalls();
  const shortcut = world.openPull({ branch: "feature/chat", base: "main", files: resource("chat") });
  await stage.settle();
  stage.expect("the gate fails with the reason", shortcut.gate, {
    state: "failure",
    description: "feature/chat may not be merged into main, which takes pull requests only from staging or hotfix/*.",
  });
  stage.expect("no state was even read", stateCalls(), before);
  stage.expect("no lock is held", world.deployments.filter(({ state }) => state !== "inactive").length, 0);
  stage.expect("nothing is left outstanding", world.issues.length, 0);
}

// A repository with several workflows. The world gives them one file name, as a matrix would.
export const WORKFLOW = ".github/workflows/planlock.yml";

export const resource = (input) => `resource "terraform_data" "a" {\n  input = ${input}\n}\n`;
export const live = (world, state) => world.resources(state)["terraform_data.a"]?.input.value;

/** Two directories, each with a workflow of its own. */
export const directories = (config = "") => ({
  files: (world) => ({
    ".github/planlock.yml": config,
    "a/backend.tf": world.backend("a"),
    "b/backend.tf": world.backend("b"),
  }),
});
export const [A, B] = ["a", "b"].map((dir) => ({ inputs: { "working-directory": dir } }));

/** One directory, whose environments differ in `var-files` and `backend-config`. */
export const ENVIRONMENTS = {
  files: {
    "app/backend.tf": 'terraform {\n  backend "http" {}\n}\n',
    "app/main.tf": `variable "size" {}\n\n${resource("var.size")}`,
    "app/dev.tfvars": 'size = "small"\n',
    "app/prod.tfvars": 'size = "small"\n',
  },
};
export const environment = (world, name, state = name) => ({
  inputs: {
    "working-directory": "app",
    "var-files": `${name}.tfvars`,
    "backend-config": `address=${world.stateBackend.address(state)}`,
  },
});

/** Gives the newest event of that name to each workflow in turn, drops all others, and returns the results. */
export async function deliver(world, name, ...workflows) {
  const event = world.events.splice(0).findLast((each) => each.name === name);
  const results = [];
  for (const workflow of workflows) results.push((await world.run(event, workflow)).result);
  return results;
}

export function command(world, thread, text, ...workflows) {
  thread.say("maya", `planlock ${text}`);
  return deliver(world, "issue_comment", ...workflows);
}

/** Any run is enough for the ledger to know a workflow. */
export function introduce(world, ...workflows) {
  world.push("main", { "README.md": "# Infrastructure\n" });
  return deliver(world, "push", ...workflows);
}

export const locks = (world) => Object.values(world.ledger().locks).map(({ stack }) => stack);

// A pull request gets a copy of a stack, which follows its pushes and goes when it closes.
export const needs = ["tofu", "moto"];

// The HTTP backend has no workspaces.
export const options = { backend: "s3" };

const PASSWORD = "correct-horse-battery";

const site = (page) => `resource "terraform_data" "site" {\n  input = "${page}"\n}\n`;
const OUTPUTS = `output "url" {
  value = "https://\${terraform.workspace}.example.com/\${terraform_data.site.output}"
}

output "password" {
  value     = join("-", ${JSON.stringify(PASSWORD.split("-")).replaceAll(",", ", ")})
  sensitive = true
}
`;

export const files = (world) => ({
  ".github/planlock.yml": "sandbox: { tag_query: 'dir:app' }\n",
  "app/backend.tf": world.backend("app"),
  "app/site.tf": site("home"),
});

export async function play(world, stage) {
  world.seed("app", { site: { input: "home" } });
  const real = world.state("app");
  const copy = () => world.resources("env:/pr-1/app")["terraform_data.site"]?.input.value;

  stage.step("Mira opens a pull request, and asks for a sandbox. Nobody has approved anything.");
  const pull = world.openPull({
    author: "mira",
    title: "Add a shop",
    files: { "app/site.tf": site("shop"), "app/outputs.tf": OUTPUTS },
  });
  const page = () => pull.replies.findLast((text) => text.includes("### The sandbox"));
  // A sandbox needs no plan of the real stack, so the story spares itself that run.
  world.events.splice(0);
  pull.say("mira", "planlock sandbox");
  await stage.settle();
  stage.expect("the workspace pr-1 runs her change", copy(), "shop");
  stage.expect("the comment has its address", page(), /`url` \| `"?https:\/\/pr-1\.example\.com\/shop/);
  stage.expect("the sensitive output is nowhere", world.everythingSent().includes(PASSWORD), false);

  stage.step("She pushes a change.");
  pull.push({ "app/site.tf": site("market") });
  await stage.settle();
  stage.expect("the sandbox follows", copy(), "market");
  stage.expect("so does the comment", page(), /pr-1\.example\.com\/market/);
  stage.expect("a sandbox does not open the gate", pull.gate.state, "pending");

  stage.step("She closes the pull request, and deletes its branch at once.");
  pull.close();
  world.deleteBranch(pull.branch);
  await stage.settle();
  stage.expect("the workspace is gone", world.state("env:/pr-1/app") === undefined);
  stage.expect("the comment says so", page(), /is destroyed$/m);
  stage.expect("the real stack was never touched", world.state("app"), real);
  stage.expect("nobody holds a lock", world.deployments.filter(({ state }) => state !== "inactive").length, 0);
}

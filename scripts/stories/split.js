// Thirty stacks go through examples/split-jobs.yml, where each job has only the permissions that the file gives it.
export const needs = ["tofu"];
export const options = { example: "split-jobs.yml" };

/** Here all jobs share one machine. */
const FEW_JOBS = { with: { "max-jobs": 2 } };

const stacksOf = (environment) => Array.from({ length: 15 }, (_, index) => `${environment}/service-${index + 1}`);
const STACKS = [...stacksOf("dev"), ...stacksOf("prod")];
const stateOf = (stack) => stack.replace("/", "-");

export const files = (world) => ({
  ".github/planlock.yml": `
checks: { fmt: false, validate: false } # to keep the story short
dirs:
  dev/*/*.tf: { github_environment: dev }
  prod/*/*.tf: { github_environment: prod }
`,
  ...Object.fromEntries(STACKS.map((stack) => [`${stack}/backend.tf`, world.backend(stateOf(stack))])),
});

export async function play(world, stage) {
  const environments = (jobs) => [...new Set(jobs.map(({ environment }) => environment))].sort();
  const applied = () => STACKS.filter((stack) => "terraform_data.alarm" in world.resources(stateOf(stack))).length;

  stage.step("Mira adds an alarm to thirty stacks, in two GitHub environments.");
  const alarm = 'resource "terraform_data" "alarm" {}\n';
  const pull = world.openPull({
    title: "Add alarms",
    files: Object.fromEntries(STACKS.map((stack) => [`${stack}/alarm.tf`, alarm])),
  });
  const [planning] = await stage.settle(FEW_JOBS);
  const plans = planning.named("plan");
  stage.expect("every job succeeds", planning.code, 0);
  stage.expect("each environment has its own plan jobs", environments(plans), ["dev-plan", "prod-plan"]);
  stage.expect(
    "they write nothing but artifacts",
    plans.flatMap(({ writes }) => writes.filter(({ kind }) => kind !== "artifact")),
    [],
  );
  stage.expect("one comment has all the plans", pull.comment, /30 to add/);
  stage.expect("the gate waits for the apply", pull.gate.state, "pending");

  stage.step("Tomas approves, and Mira comments `planlock apply`.");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  const [applying] = await stage.settle(FEW_JOBS);
  stage.expect("every job succeeds", applying.code, 0);
  stage.expect("each environment applies its own", environments(applying.named("apply")), ["dev-apply", "prod-apply"]);
  stage.expect("all thirty are applied", applied(), 30);
  stage.expect("the gate passes", pull.gate.state, "success");
}

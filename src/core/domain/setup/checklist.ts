import { formatProblem, type Problem } from "../config/problem.js";
import type { Config } from "../config/schema.js";
import type { Stack } from "../stacks/stack.js";
import { engineToInstall } from "./github-workflow.js";

interface Outcome {
  config: Config;
  stacks: Pick<Stack, "name" | "engine" | "missingBackendConfig" | "versionFiles">[];
  defaultBranch: string;
  /** Advice on what to check in a configuration that `init` has just written. */
  review?: string;
  split?: boolean;
}

const listed = (heading: string, items: string[]): string[] =>
  items.length > 0 ? [[heading, ...items.map((item) => `- ${item}`)].join("\n")] : [];

const problems = (heading: string, found: Problem[]) => listed(heading, found.map(formatProblem));

/** The set-up tasks that `init` cannot do, in order. */
export function checklist({ config, stacks, defaultBranch, review, split }: Outcome): string[] {
  const unconfigured = stacks.filter((stack) => stack.missingBackendConfig).map(({ name }) => name);
  const others = config.destination_branches.some(({ branch }) => branch !== defaultBranch);
  const [installed, other] =
    engineToInstall(config, stacks).name === "tofu" ? ["OpenTofu", "Terraform"] : ["Terraform", "OpenTofu"];
  return [
    ...(review === undefined ? [] : [review]),
    ...problems("Resolve these, since nothing is applied while they stand:", config.refusals),
    ...problems("Check that you can do without these:", config.warnings),
    ...(stacks.length > 0 ? [] : ["Commit a root with a `backend` or `cloud` block, or list your roots under `dirs`."]),
    ...listed("Give `backend_config` under `dirs` to these stacks, whose backend block is empty:", unconfigured),
    ...(config.engine.name === undefined
      ? [
          `A new workflow installs ${installed}. If you use ${other}, change that step: one can leave a state that the other cannot read.`,
        ]
      : []),
    ...(stacks.some(({ engine }) => engine.terragrunt)
      ? ["In the workflow, install Terragrunt before planlock's step."]
      : []),
    "Create the key that seals plans: `openssl rand -base64 32 | gh secret set PLANLOCK_KEY`",
    "In the workflow, replace `OWNER` with the account that hosts planlock.",
    split
      ? "Sign in to your cloud where the workflow says so. Let only the `*-apply` GitHub environments assume the role that writes, and limit them to your destination branches."
      : "Sign in to your cloud where the workflow says so. For OIDC, add `id-token: write` to the job's permissions.",
    `Commit the new files and merge them into \`${defaultBranch}\`, from where GitHub runs comment commands.`,
    `Make \`planlock/gate\` a required status check on \`${defaultBranch}\`` +
      (others ? ", and `planlock/gate/BRANCH` on each other destination." : "."),
    "Check the installation: `gh workflow run planlock.yml -f command=doctor`",
  ];
}

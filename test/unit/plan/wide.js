// A wide change: one module edit in many stacks, with diffs as the AWS provider has them.
import { buildReport } from "../../../src/core/domain/plan/report.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { planOf, planText, resource } from "./plans.js";

/** A change to `address`. `body` has the lines between the braces. */
export function change(address, actions, [fate, marker], body, values) {
  const [type, name] = address.split(".").slice(-2);
  const lines = [`  # ${address} ${fate}`, `${marker} resource "${type}" "${name}" {`, ...body, "    }"];
  return { json: resource(address, actions, values), text: lines.join("\n") };
}

export const UPDATED = ["will be updated in-place", "  ~"];

export const retention = (stack, to = 30, more = []) =>
  change("aws_cloudwatch_log_group.logs", "update", UPDATED, [
    `        id                = "/${stack}/logs"`,
    `        name              = "/${stack}/logs"`,
    `      ~ retention_in_days = 7 -> ${to}`,
    "        tags              = {",
    `            "Stack" = "${stack}"`,
    "        }",
    ...more,
    `        # (${stack.length} unchanged attributes hidden)`,
  ]);

export const queue = (stack) =>
  change(
    "aws_sqs_queue.jobs",
    "delete,create",
    ["must be replaced", "-/+"],
    [
      `      ~ arn        = "arn:aws:sqs:eu-west-1:111111111111:${stack}" -> (known after apply)`,
      "      ~ fifo_queue = false -> true # forces replacement",
      `      ~ id         = "https://sqs.example.com/${stack}" -> (known after apply)`,
    ],
    { before: { fifo_queue: false }, after: { fifo_queue: true }, replace_paths: [["fifo_queue"]] },
  );

export const alarm = (name) =>
  change(
    "aws_sns_topic.alarms",
    "create",
    ["will be created", "  +"],
    ["      + id   = (known after apply)", `      + name = "${name}"`],
  );

export const bucket = (id, address = "aws_s3_bucket.old") =>
  change(address, "delete", ["will be destroyed", "  -"], [`      - id = "${id}" -> null`]);

export function stackWith(name, ...changes) {
  const plan = planOf(...changes.map(({ json }) => json));
  return { name, report: buildReport(plan, planText(changes.map(({ text }) => text)), new Scrubber()) };
}

export const TWELVE = ["dev", "stage", "prod"].flatMap((env) =>
  ["api", "billing", "search", "web"].map((service) => `${env}/${service}`),
);

/** The README's sample. */
export const logsAndQueue = (names = TWELVE) =>
  names.map((name) => stackWith(name, retention(name), ...(name === "prod/billing" ? [queue(name)] : [])));

/** What `renderComment` takes, for a pull request whose stacks each have a saved plan. */
export function pageWith(stacks, more = {}) {
  const head = "4f2c9ab0".repeat(5);
  const viewOf = ({ name, report, needs, shown }, index) => {
    const fingerprint = (0x91be07c2 + index * 0x1f3d5b).toString(16);
    const plan = { outcome: "changes", counts: report.summary.counts, fingerprint, needs, report: { run: 1 } };
    return { record: { name, plan, shown, dependsOn: [] }, status: { kind: "ready" } };
  };
  const view = {
    ...{ kind: "pull-request", holder: "#12", state: "open", head, author: "mira", diff: { by: "mira" }, history: [] },
    ...{ stacks: stacks.map(viewOf), held: stacks.map(({ name }) => name) },
  };
  const results = new Map(stacks.map(({ name, report, because, providers }) => [name, { report, because, providers }]));
  return { view, results, runUrl: (run) => `https://example.com/runs/${run}`, ...more };
}

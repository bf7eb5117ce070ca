// The real AWS provider against moto. It is opt-in: PLANLOCK_AWS_PROVIDER names a filesystem mirror that has it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { stateOf } from "../../world/seed.js";
import { story } from "../../world/story.js";
import { check } from "./servers.js";

const MIRROR = process.env.PLANLOCK_AWS_PROVIDER;
const NAME = "a queue that is changed through the AWS API is reported, with secrets masked";

const MAIN = `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

resource "aws_sqs_queue" "jobs" {
  name                       = "jobs"
  visibility_timeout_seconds = 60
  tags                       = { team = "payments" }
}

resource "aws_ssm_parameter" "password" {
  name  = "password"
  type  = "SecureString"
  value = "declared-hunter2"
}
`;

async function aws(world, service, target, body) {
  const reply = await fetch(world.stateBackend.env.AWS_ENDPOINT_URL, {
    method: "POST",
    body: JSON.stringify(body),
    headers: {
      "content-type": "application/x-amz-json-1.0",
      "x-amz-target": target,
      authorization: `AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`,
    },
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`moto answered ${target} with ${reply.status}: ${text}`);
  return text && JSON.parse(text);
}

const resource = (type, name, attributes) => ({
  ...{ mode: "managed", type, name, provider: 'provider["registry.terraform.io/hashicorp/aws"]' },
  instances: [{ schema_version: 0, attributes }],
});

async function tell(world) {
  const config = join(world.dir, "aws.tfrc");
  writeFileSync(
    config,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(MIRROR)}\n  }\n}\n`,
  );
  Object.assign(world.defaults.env, { TF_CLI_CONFIG_FILE: config, AWS_EC2_METADATA_DISABLED: "true" });

  const queue = {
    QueueName: "jobs",
    Attributes: { VisibilityTimeout: "300" },
    tags: { team: "payments", owner: "console" },
  };
  const { QueueUrl: id } = await aws(world, "sqs", "AmazonSQS.CreateQueue", queue);
  await aws(world, "ssm", "AmazonSSM.PutParameter", {
    Name: "password",
    Type: "SecureString",
    Value: "live-swordfish",
  });
  // Every start of this provider is slow, so the state is written here and not by an apply.
  const resources = [
    resource("aws_sqs_queue", "jobs", { id, name: "jobs", visibility_timeout_seconds: 60, tags: { team: "payments" } }),
    resource("aws_ssm_parameter", "password", {
      id: "password",
      name: "password",
      type: "SecureString",
      value: "declared-hunter2",
    }),
  ];
  world.stateBackend.write("app", { ...stateOf({}), resources });

  expect((await check(world)).result).toBe("drifted");
  const [issue] = world.issues;
  expect(issue).toMatchObject({ title: "Drift in app", state: "open" });
  expect(issue.body).toContain("| `visibility_timeout_seconds` | `60` | `300` | Put it back |");
  expect(issue.body).toContain('| `tags.owner` | `null` | `"console"` |');
  expect(issue.body).toContain("| `value` | (sensitive) | (sensitive) |");
  expect(world.everythingSent()).not.toMatch(/hunter2|swordfish/);
}

const files = (world) => ({ "app/backend.tf": world.backend("app"), "app/main.tf": MAIN });
if (MIRROR) story(NAME, { files, backend: "s3", needs: ["tofu", "moto"], timeout: 900_000 }, tell);
else test.skip(`${NAME} (needs PLANLOCK_AWS_PROVIDER)`, () => {});

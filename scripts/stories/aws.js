// A team's code, in aws/repository, goes to AWS as moto plays it: through the real provider, with states in S3.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { check, commandIn } from "../../test/scenarios/drift/servers.js";
import { locateTools } from "../tools/locate.js";
import { accountOf } from "./aws/account.js";

export const needs = ["tofu", "moto", "aws-provider"];

const REPOSITORY = new URL("aws/repository/", import.meta.url);
const PARAMETER = "/orders/prod/payments-key";
const [DECLARED_KEY, PASTED_KEY] = ["declared-hunter2", "pasted-swordfish"];

export const options = {
  backend: "s3",
  env: { TF_VAR_payments_key: DECLARED_KEY },
  // No other pull request is open, so the push of the merge has no gate to recompute.
  on: { pull_request: { types: ["opened", "closed"] }, issue_comment: { types: ["created"] } },
};

const filesIn = (...folders) =>
  Object.fromEntries(
    readdirSync(REPOSITORY, { recursive: true })
      .filter((path) => folders.includes(path.split("/")[0]) && statSync(new URL(path, REPOSITORY)).isFile())
      .map((path) => [path, readFileSync(new URL(path, REPOSITORY), "utf8")]),
  );

export const files = filesIn(".github", "modules");

export async function play(world, stage) {
  world.defaults.env.TF_CLI_CONFIG_FILE = locateTools()["aws-provider"];
  const aws = accountOf(world);
  await deploy(world, stage, aws);
  await moveSubnet(world, stage);
  await drift(world, stage, aws);
  stage.expect("planlock showed neither key anywhere", /hunter2|swordfish/.test(world.everythingSent()), false);
}

async function deploy(world, stage, aws) {
  const settingsOf = async (name) => {
    const { MemorySize, Environment } = await aws.function(name);
    return [MemorySize, Environment.Variables.LOG_LEVEL];
  };

  stage.step("Mira adds `network`, `orders` for dev and prod, and `reports`, which reads the network and prod.");
  const pull = world.openPull({ author: "mira", title: "Take orders", files: filesIn("network", "orders", "reports") });
  await stage.settle();
  stage.expect("dev has a saved plan", pull.comment, /`orders@dev` \|.*Saved/);
  stage.expect("`reports` is forecast", pull.comment, /`reports` \|.*\| Forecast: waits for its upstream/);
  stage.expect("nothing is deployed", await aws.functionNames(), []);

  stage.step("Tomas approves, and Mira applies. The job has a fresh checkout, so each zip comes with its plan.");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("dev.tfvars overrides the log level", await settingsOf("orders-dev"), [256, "debug"]);
  stage.expect("prod.tfvars overrides the memory", await settingsOf("orders-prod"), [1024, "info"]);
  const prod = await aws.function("orders-prod");
  const planned = world.resources("orders/prod.tfstate")["module.function.data.archive_file.code"];
  stage.expect("AWS has the zip that the plan made", prod.CodeSha256, planned.output_base64sha256);
  stage.expect("the apply took S3's lock file", world.stateBackend.timesLocked("orders/prod.tfstate"), 1);
  const { Variables } = (await aws.function("reports")).Environment;
  stage.expect("`reports` knows prod's function", Variables, { ORDERS_FUNCTION: prod.FunctionArn });
  stage.expect("one approval has opened the gate", pull.gate.state, "success");

  stage.step("Mira merges.");
  pull.merge("mira");
  await stage.settle();
  stage.expect("no lock is left", world.ledger().locks, {});
}

async function moveSubnet(world, stage) {
  const database = () => world.resources("reports.tfstate")["aws_instance.database"];
  const old = database();

  stage.step("Mira widens the subnet, which replaces it. She edits only `network`.");
  const wider = world.file("network/main.tf").replace("10.0.1.0/24", "10.0.4.0/22");
  const pull = world.openPull({ author: "mira", title: "Widen the subnet", files: { "network/main.tf": wider } });
  await stage.settle();
  stage.expect(
    "the comment says that the database of `reports` will be replaced, and why",
    pull.comment,
    /`aws_instance.database` in \*\*reports\*\* will be destroyed.*follows from the output `subnet_id` of `network`/,
  );

  stage.step("Tomas approves both. Mira applies, and merges.");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("one approval has opened the gate", pull.gate.state, "success");
  stage.expect("the database is a new one", database().id !== old.id);
  const subnet = world.resources("network.tfstate")["aws_subnet.data"];
  stage.expect("it is in the new subnet", [database().subnet_id, subnet.cidr_block], [subnet.id, "10.0.4.0/22"]);
  pull.merge("mira");
  await stage.settle();
}

async function drift(world, stage, aws) {
  stage.step("In the console, somebody gives prod more memory, and edits its secret. That night the drift check runs.");
  await aws.resize("orders-prod", 3008);
  await aws.overwrite(PARAMETER, PASTED_KEY);
  await aws.tag(PARAMETER, "owner", "console");
  const { outputs } = await check(world);
  const [issue] = world.issues;
  stage.expect("only prod has drifted", [outputs.drifted, outputs.failed], ['["orders@prod"]', "[]"]);
  stage.show(issue);
  stage.expect(
    "an issue sets the declared memory against the live one",
    issue.body,
    /`memory_size` \| `1024` \| `3008`/,
  );
  stage.expect("it shows the new tag", issue.body, /`tags\.owner` \| `null` \| `"console"`/);
  stage.expect("it masks the secret", issue.body, /`value` \| \(sensitive\) \| \(sensitive\)/);

  stage.step("Tomas reads the plan, and approves it by its id.");
  issue.say("tomas", commandIn(issue));
  await stage.settle();
  stage.expect("the function has its declared memory again", (await aws.function("orders-prod")).MemorySize, 1024);
  stage.expect("the secret is the declared one", await aws.secret(PARAMETER), DECLARED_KEY);
  stage.expect("a clean plan has closed the issue", issue.state, "closed");
  stage.expect("S3 holds no lock file", world.stateBackend.lockOf("orders/prod.tfstate") === undefined);
}

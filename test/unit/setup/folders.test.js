import { EMPTY_BACKEND, s3 } from "../stacks/in-memory.js";
import { moveIn, workflow } from "./move-in.js";

const roots = (...dirs) => Object.fromEntries(dirs.map((dir) => [`${dir}/main.tf`, s3(dir)]));

test("plain roots get only the dashboard", async () => {
  expect(await moveIn(roots("app", "live/db", "prod/dns"))).toMatchObject({
    dashboard: true,
    config: undefined,
    guesses: "",
    questions: "",
  });
});

test("environments in sibling folders are promoted in order, and nothing waits for a sandbox", async () => {
  const { config, stacks, guesses } = await moveIn(
    roots("live/sandbox/app", "live/prod/app", "live/dev/app", "live/staging/app"),
  );
  expect(config).toEqual({ promotion: ["dev", "staging", "prod"] });
  expect(stacks["live/prod/app"].promotedFrom).toEqual(["live/staging/app"]);
  expect(guesses).toContain("dev, staging, prod");
});

test("an order that a dependency runs against is not written", async () => {
  const reads =
    'data "terraform_remote_state" "a" {\n  backend = "s3"\n  config = { bucket = "state", key = "prod" }\n}\n';
  const { config, questions } = await moveIn({ ...roots("dev", "prod"), "dev/zone.tf": reads });
  expect([config, questions]).toEqual([undefined, expect.stringContaining("in no order")]);
});

describe("templates", () => {
  test("of var files affect no stack, unless the code reads them", async () => {
    const { touching } = await moveIn({
      ...roots("app"),
      "app/read.tf": 'locals {\n  text = file("${path.module}/child.tfvars.template")\n}\n',
      ...{ "app/child.tfvars.template": "", "app/terraform.tfvars.example": "" },
    });
    expect([touching("app/terraform.tfvars.example"), touching("app/child.tfvars.template")]).toEqual([[], ["app"]]);
  });

  test("are ignored where nothing in them could reach a state", async () => {
    const found = await moveIn({
      ...roots("app"),
      "templates/member/main.tf": s3("members/$application_name"),
      "templates/service/main.tf": EMPTY_BACKEND,
    });
    expect(found).toMatchObject({ config: { ignore: ["templates"] }, names: ["app"], warnings: [], blockers: [] });
    expect(found.guesses).toContain("`templates`");
  });

  test("stay stacks where they have a whole backend, and are asked about", async () => {
    const { names, questions } = await moveIn(roots("examples/basic"));
    expect([names, questions]).toEqual([["examples/basic"], expect.stringContaining("`examples/basic`")]);
  });

  test("stay stacks where a workflow plans them", async () => {
    const plans = workflow("mail", { steps: [{ run: "terraform -chdir=templates/mail plan" }] });
    expect((await moveIn({ "templates/mail/main.tf": EMPTY_BACKEND, ...plans })).names).toEqual(["templates/mail"]);
  });
});

describe("roles", () => {
  const signIn = (role) => ({ uses: "aws-actions/configure-aws-credentials@v5", with: { "role-to-assume": role } });
  const arn = (account, name) => `arn:aws:iam::${account}:role/${name}`;
  const job = (command, role) =>
    workflow(command, { steps: [signIn(role), { run: `terraform ${command}`, "working-directory": "app" }] });
  const accounts = {
    ...roots("shop/app", "bank/app"),
    "shop/account.hcl": 'locals {\n  aws_account_id = "111111111111"\n}\n',
    "bank/account.hcl": 'locals {\n  aws_account_id = "222222222222"\n}\n',
  };

  test("a root has those that its workflows plan and apply with", async () => {
    const [plan, apply] = [arn("111111111111", "read"), arn("111111111111", "write")];
    const { config } = await moveIn({ ...roots("app", "db"), ...job("plan", plan), ...job("apply", apply) });
    expect(config.dirs).toEqual({ app: { role: { plan, apply } } });
  });

  test("one that only plans is not trusted to apply", async () => {
    expect(
      (await moveIn({ ...roots("app"), ...job("plan", arn("111111111111", "read")) })).config.dirs,
    ).toBeUndefined();
  });

  test("each account folder gets the workflows' role in its own account", async () => {
    const { config, guesses } = await moveIn({ ...accounts, ...job("apply", arn("${{ vars.ACCOUNT }}", "deploy")) });
    expect(config.dirs).toEqual({
      "bank/app": { role: arn("222222222222", "deploy") },
      "shop/app": { role: arn("111111111111", "deploy") },
    });
    expect(guesses).toContain("`bank` and `shop`");
  });

  test("without a role's name, the accounts are asked about", async () => {
    const { config, questions } = await moveIn(accounts);
    expect([config, questions]).toEqual([undefined, expect.stringMatching(/`role`.*`bank` and `shop`/)]);
  });
});

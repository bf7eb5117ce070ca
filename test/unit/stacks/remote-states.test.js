import { CONFIG, s3, stacksOf, warnings } from "./in-memory.js";

const partial = (key) => `terraform {\n  backend "s3" {\n    key = "${key}"\n  }\n}\n`;
const reads = (key, more = "", bucket = '"state"') =>
  `data "terraform_remote_state" "x" {\n  ${more}\n  backend = "s3"\n  config = { bucket = ${bucket}, key = ${key} }\n}\n`;

describe("through a partial backend", () => {
  const account = (name) => ({
    [`${name}/config/backend.tfvars`]: `bucket = "${name}-state"\n`,
    [`${name}/eu/net/main.tf`]: partial("net"),
    [`${name}/eu/apps/web/main.tf`]: partial("web") + reads('"net"', "", "var.bucket"),
  });
  const linked = (config) => {
    const found = stacksOf({ ...account("dev"), ...account("prod"), [CONFIG]: config });
    return [found["dev/eu/apps/web"].dependsOn, found["prod/eu/apps/web"].dependsOn];
  };
  const workflow = (file) => `
dirs: { "dev/eu/**": { env: { ACCOUNT: dev } }, "prod/eu/**": { env: { ACCOUNT: prod } } }
workflows:
  - tag_query: ""
    plan:
      - { type: init, extra_args: ["-backend-config=${file}"] }
      - { type: plan, extra_args: [-var-file, "${file}"] }
`;

  test.each([
    [
      "files in a parent",
      'dirs: { "**/main.tf": { var_files: [^/config/backend.tfvars], backend_config: ^/config/backend.tfvars } }',
    ],
    ["the arguments of steps", workflow("$TERRATEAM_ROOT/$ACCOUNT/config/backend.tfvars")],
  ])("each account's stacks are linked by %s", (_, config) => {
    expect(linked(config)).toEqual([["dev/eu/net"], ["prod/eu/net"]]);
  });

  test("a file that the job's variables choose links nothing", () => {
    expect(linked(workflow("$PLANLOCK_ROOT/$FROM_JOB/config/backend.tfvars"))).toEqual([[], []]);
  });
});

const LOCALS = 'locals {\n  nets = { a = { key = "a", on = true }, b = { key = "b", on = false } }\n}\n';
const estate = (code, more) => ({
  ...Object.fromEntries(["a", "b", "n0", "n1"].map((name) => [`${name}/main.tf`, s3(name)])),
  "app/main.tf": s3("app") + LOCALS + code,
  ...more,
});
const outcome = (files) => [stacksOf(files).app.dependsOn.join(), warnings(files).length];

test.each([
  ["for_each = local.nets", 'lookup(each.value, "key")', "a,b", 0],
  ['for_each = toset(["b"])', "each.key", "b", 0],
  ["for_each = var.unknown ? local.nets : {}", "each.value.key", "a,b", 0],
  ["for_each = { for k, v in local.nets : k => v if v.on }", "each.value.key", "a", 0],
  ["for_each = { for k, v in local.nets : k => v if var.unknown }", "each.value.key", "a,b", 0],
  ["for_each = toset([for net in values(local.nets) : net.key])", "each.value", "a,b", 0],
  ["for_each = {}", "each.key", "", 0],
  ["count = 2", '"n${count.index}"', "n0,n1", 0],
  ["count = 0", '"a"', "", 0],
  ["for_each = var.unknown", '"a"', "a", 0],
  ["for_each = var.unknown", "each.key", "", 1],
  ['for_each = { x = "a", y = var.unknown }', "each.value", "a", 1],
  ["for_each = { for k, v in local.nets : k => v.key... }", "each.value", "", 1],
  ["count = 99999999999", '"n${count.index}"', "", 1],
])("`%s` with the key %s", (repeat, key, ...expected) => expect(outcome(estate(reads(key, repeat)))).toEqual(expected));

test.each([
  ['key = "b"', 1],
  ["size = 1", 0],
])("a default is in doubt if a var file that is chosen at run time may overrule it: %s", (text, warned) => {
  const plan = '[{ type: env, name: E, cmd: [echo, prod] }, { type: plan, extra_args: ["-var-file=$E.tfvars"] }]';
  const more = { "app/prod.tfvars": text, [CONFIG]: `workflows: [{ tag_query: "dir:app", plan: ${plan} }]` };
  expect(outcome(estate(`variable "key" {\n  default = "a"\n}\n${reads("var.key")}`, more))).toEqual(["a", warned]);
});

describe("in a local module", () => {
  const call = (name, lines) => `module "${name}" {\n  source = "../m"\n  ${lines}\n}\n`;
  const module = { "m/main.tf": `variable "key" {\n  default = "n0"\n}\n${reads("var.key")}` };

  test.each([
    [call("x", 'key = "a"') + call("y", ""), "a,n0", 0],
    [call("x", "for_each = local.nets\n  key = each.key"), "a,b", 0],
    [call("x", "key = var.unknown"), "", 1],
  ])("each call's arguments count: %s", (code, ...expected) => expect(outcome(estate(code, module))).toEqual(expected));

  test("a module that calls itself is left unresolved", () => {
    const endless = { "m/main.tf": module["m/main.tf"] + call("again", 'key = "a"') };
    expect(outcome(estate(call("x", 'key = "a"'), endless))).toEqual(["", 1]);
  });
});

test("an override file that gives only `config` decides which state is read", () => {
  const found = stacksOf({
    "net/main.tf": partial("net").replace("key =", 'bucket = "state"\n    key ='),
    "web/main.tf": partial("web") + reads('"nowhere"'),
    "web/override.tf": 'data "terraform_remote_state" "x" {\n  config = { bucket = "state", key = "net" }\n}\n',
  });
  expect(found.web.dependsOn).toEqual(["net"]);
});

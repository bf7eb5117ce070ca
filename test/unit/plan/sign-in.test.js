// Which of a data source's values count when they reach a provider.
import { differences, fingerprint } from "../../../src/core/domain/plan/fingerprint.js";
import { buildReport } from "../../../src/core/domain/plan/report.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { contextOf } from "./context.js";
import { KEY, planWith, resource } from "./plans.js";

const LEASE = {
  lease_id: "l1",
  value: "v1",
  token: "t1",
  json: '{"host":"h1","pw":"p1"}',
  data: { host: "h1", username: "u1", password: "p1" },
};
const DATA =
  'data "d" "lease" {\n  role = data.d.role.value\n  depends_on = [data.d.far]\n}\ndata "d" "role" {}\ndata "d" "far" {}\n';
const EDITS = {
  lease: { lease: { lease_id: "l2" } },
  value: { lease: { value: "v2" } },
  token: { lease: { token: "t2" } },
  "json.host": { lease: { json: '{"host":"h2","pw":"p1"}' } },
  "json.pw": { lease: { json: '{"host":"h1","pw":"p2"}' } },
  host: { lease: { data: { ...LEASE.data, host: "h2" } } },
  login: { lease: { data: { host: "h1", username: "u2", password: "p2" } } },
  role: { role: { value: "admin" } },
  far: { far: { value: "other" } },
};

const provider = (body) => `provider "p" {\n${body}\n}\n`;
const PLAN = {
  resource_changes: [resource("a.b", "create", { after: {}, after_unknown: { x: true } }, { provider_name: "x/p" })],
  configuration: { provider_config: { p: { name: "p", full_name: "x/p" } } },
};

async function inputsFor(source, edit = {}, { x = "1", encrypted, module, ...options } = {}) {
  const sources = Object.entries({ lease: LEASE, role: { value: "reader" }, far: { value: "far" } }).map(
    ([name, values]) => ({ mode: "data", type: "d", name, module, values: { ...values, ...edit[name] } }),
  );
  const stored = sources.map(({ values, ...it }) => ({ ...it, instances: [{ attributes: values }] }));
  const listed = sources.map((it) => ({ ...it, address: `data.d.${it.name}` }));
  const files = { "a.tf": `resource "a" "b" {\n  x = ${x}\n}\n`, [module ? "m/data.tf" : "data.tf"]: DATA };
  const context = await contextOf(
    { ...files, ...(typeof source === "string" ? { "main.tf": source } : source) },
    { state: encrypted ? undefined : JSON.stringify({ resources: stored }), ...options },
  );
  return [planWith({ ...PLAN, prior_state: { values: { root_module: { resources: listed } } } }), context];
}

async function print(...given) {
  const [plan, context] = await inputsFor(...given);
  return fingerprint(plan, KEY, new Scrubber(), context);
}

/** The edits to the data sources' values that make it another plan. */
async function counted(source, options) {
  const reviewed = await print(source, {}, options);
  const found = [];
  for (const [name, edit] of Object.entries(EDITS))
    if ((await print(source, edit, options)).digest !== reviewed.digest) found.push(name);
  return found;
}

const isVolatile = async (source, options) => {
  const [plan, context] = await inputsFor(source, {}, options);
  return buildReport(plan, "", new Scrubber(), { context }).volatile === true;
};

const CLUSTER = 'locals {\n  cluster = { host = data.d.lease.data["host"], key = data.d.lease.value }\n}\n';

test.each([
  ["an argument", provider("token = data.d.lease.value"), ["role"]],
  ["a computed argument", provider("client_key = base64decode(data.d.lease.value)"), ["role"]],
  ["a nested block", provider("kubernetes {\n token = data.d.lease.value\n}"), ["role"]],
  [
    "an object",
    provider("kubernetes = { host = data.d.lease.data.host, token = data.d.lease.value }"),
    ["host", "role"],
  ],
  ["a header", provider('headers = { "X-Api-Key" = "Bearer ${data.d.lease.value}" }'), ["role"]],
  ["a list of arguments", provider('exec {\n args = ["--token", data.d.lease.token]\n}'), ["role"]],
  ["a local's field", CLUSTER + provider("host = local.cluster.host\ntoken = local.cluster.key"), ["host", "role"]],
  [
    "a dynamic block",
    CLUSTER + provider('dynamic "k" {\n for_each = [1]\n iterator = it\n content {\n token = local.cluster.key\n }\n}'),
    ["role"],
  ],
  [
    "a dynamic block's element",
    CLUSTER +
      provider(
        'dynamic "k" {\n for_each = [local.cluster]\n content {\n token = k.value.key\n host = k.value.host\n }\n}',
      ),
    ["host", "role"],
  ],
  [
    "a lease with a host",
    "locals {\n  db = data.d.lease.data\n}\n" +
      provider('host = lookup(local.db, "host")\nusername = local.db["username"]\npassword = local.db.password'),
    ["host", "role"],
  ],
  [
    "a JSON secret",
    "locals {\n  db = jsondecode(data.d.lease.json)\n}\n" + provider("host = local.db.host\npassword = local.db.pw"),
    ["json.host", "role"],
  ],
  ["a test for its presence", provider('token = data.d.lease.value != "" ? data.d.lease.value : null'), ["role"]],
  ["a condition", provider('token = data.d.far.value == "far" ? data.d.lease.value : null'), ["role", "far"]],
  ["an index", provider("token = data.d.lease.data[data.d.far.value]"), ["role", "far"]],
  [
    "a map, of which another computed key picks the region",
    'locals {\n  a = "a"\n}\n' +
      provider("token = data.d.lease.data[local.a]\nregion = { h1 = 1 }[data.d.lease.data[lower(local.a)]]"),
    ["host", "login", "role"],
  ],
  ["a region too", provider("token = data.d.lease.value\nregion = sensitive(data.d.lease.value)"), ["value", "role"]],
  [
    "the JSON syntax",
    {
      "main.tf.json": '{"provider":{"p":{"k":[{"token":"${data.d.lease.value}","host":"${data.d.lease.data.host}"}]}}}',
    },
    ["host", "role"],
  ],
])("a credential in %s", async (_, source, edits) => {
  expect(await counted(source)).toEqual(edits);
  expect(await isVolatile(source)).toBe(true);
});

test("a credential from a module's output", async () => {
  const files = {
    "main.tf":
      'module "m" {\n  source = "./m"\n}\n' + provider("token = module.m.auth.value\nhost = module.m.auth.data.host"),
    "m/outputs.tf": 'output "auth" {\n  value = data.d.lease\n}\n',
  };
  expect(await counted(files, { module: "module.m" })).toEqual(["host", "role"]);
});

test("a credential in an encrypted plan", async () => {
  const source = provider("token = data.d.lease.value\nhost = data.d.far.value");
  expect(await counted(source, { encrypted: true })).toEqual(["role", "far"]);
});

test.each([
  ["a sensitive region", "region = sensitive(data.d.lease.value)"],
  ["a role to assume", "assume_role {\n role_arn = data.d.lease.value\n}"],
  ["a tag", "default_tags {\n tags = { user = data.d.lease.value }\n}"],
])("%s is no credential", async (_, body) => {
  expect(await counted(provider(body))).toEqual(["value"]);
  expect(await isVolatile(provider(body))).toBe(false);
});

test("a credential that also reaches a resource counts, even where it is named", async () => {
  const options = { x: '"${uuid()}${data.d.lease.value}"', volatileVariables: ["data.d.lease"] };
  expect(await counted(provider("token = data.d.lease.value"), options)).toEqual(["value", "role"]);
});

test("every value counts where a reference cannot be followed", async () => {
  expect(await counted(provider("token = data.d.lease.value\nhost = local.missing"))).toEqual(Object.keys(EDITS));
});

test.each([
  ["data.d.lease", ["role"]],
  ["data.d.lease.value", ["host", "role"]],
  ["data.d.leas", ["value", "host", "login"]],
  ["data", ["value", "host", "login"]],
])("`volatile_variables: [%s]`", async (name, edits) => {
  const source = provider("config = data.d.lease.value\nhost = data.d.lease.data.host");
  expect(await counted(source, { volatileVariables: [name] })).toEqual(edits);
});

test("what the credential's data source asks for counts, and is named", async () => {
  const asking = (role) => ({
    "main.tf": provider("token = data.d.lease.value"),
    "data.tf": `data "d" "lease" {\n  role = "${role}"\n}\n`,
  });
  expect(differences(await print(asking("admin")), [await print(asking("reader"))])).toEqual([
    { kind: "changed", address: "a.b", attributes: [], source: ["data.d.lease"] },
  ]);
});

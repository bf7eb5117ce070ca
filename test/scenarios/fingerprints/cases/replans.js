// `base` is applied and `change` is planned and reviewed. Then `other` is applied and `outside` happens, the change
// gets its `edit`, and is planned again. `differs` is how that plan differs from the reviewed one.
import { block, command, grant, local, provider, server, value } from "./layers.js";

// A plan's time counts whole seconds.
const aSecond = () => new Promise((resolve) => setTimeout(resolve, 1000));
const FORMATS = JSON.stringify([
  "YYYYMMDDhhmmss",
  "EEE, DD MMM YYYY hh:mm:ss ZZZ",
  "EEEE, MMMM D YY 'at' H:mm:s aa AA ZZZZ ZZZZZ 'o''clock'",
]);

export const REPLANS = {
  unrelated: {
    base: { a: value("a", 1), z: value("z", 1) },
    change: { a: value("a", 2) },
    other: { z: value("z", 2) },
    differs: [],
  },
  "unknown-unrelated": {
    base: { a: value("a", 1), z: value("z", 1) },
    change: { grant: grant("terraform_data.@a.output") },
    other: { z: value("z", 2) },
    differs: [],
  },
  "other-attribute": {
    base: {
      web: server("web", "size = local.@size", "tags = { team = local.@team }"),
      size: local("size", 1),
      team: local("team", '"red"'),
    },
    change: { size: local("size", 2) },
    other: { team: local("team", '"blue"') },
    differs: [],
  },
  "set-order": {
    base: { web: server("web") },
    change: { web: server("web", 'ports = ["443", "22", "80"]') },
    edit: { web: server("web", 'ports = ["80", "443", "22"]') },
    differs: [],
  },
  timestamp: { base: { a: value("a", 1) }, change: { a: value("a", "timestamp()") }, differs: [] },
  "volatile-replace": {
    base: { web: server("web", 'zone = "a"') },
    change: { web: server("web", 'zone = "b"') },
    outside: ({ servers }) => (servers["home/volatile_replace__web"].etag = "moved on"),
    differs: [],
  },

  value: {
    base: { a: value("a", 1) },
    change: { a: value("a", 2) },
    edit: { a: value("a", 3) },
    differs: ["changed terraform_data.a input"],
  },
  before: {
    base: { a: value("a", 1) },
    change: { a: value("a", 2) },
    other: { a: value("a", 9) },
    differs: ["changed terraform_data.a input"],
  },
  bignum: {
    base: { a: value("a", 1) },
    change: { a: value("a", 2n ** 53n + 1n) },
    edit: { a: value("a", 2n ** 53n) },
    differs: ["changed terraform_data.a input"],
  },
  plantimestamp: {
    base: { a: value("a", 1) },
    change: { a: value("a", "plantimestamp()") },
    outside: aSecond,
    differs: [],
  },
  "plantimestamp-formats": {
    change: {
      a: value("a", `[for f in ${FORMATS} : formatdate(f, timeadd(plantimestamp(), "-1h30m"))]`),
      grant: grant("terraform_data.@a.input[0]"),
    },
    outside: aSecond,
    differs: [],
  },
  "plantimestamp-duration": {
    change: { a: value("a", 'timeadd(plantimestamp(), "24h")') },
    edit: { a: value("a", 'timeadd(plantimestamp(), "48h")') },
    differs: ["changed terraform_data.a input"],
  },
  "plantimestamp-computed": {
    change: { a: value("a", "md5(plantimestamp())") },
    outside: aSecond,
    differs: ["changed terraform_data.a input"],
  },
  sensitive: {
    base: { web: server("web", 'token = "first-token"') },
    change: { web: server("web", 'token = "second-token"') },
    edit: { web: server("web", 'token = "third-token"') },
    differs: ["changed cloud_server.web token"],
  },
  provisioner: {
    change: { job: value("job", undefined, command("echo one")) },
    edit: { job: value("job", undefined, command("echo two")) },
    differs: ["changed terraform_data.job <terraform_data.job.provisioner>"],
  },
  "provisioner-template": {
    change: { job: value("job", undefined, command("echo one ${self.id}")) },
    edit: { job: value("job", undefined, command("echo two ${self.id}")) },
    differs: ["changed terraform_data.job <terraform_data.job.provisioner>"],
  },
  "unknown-hides": {
    base: { role: value("role", '"reader"') },
    change: { grant: grant("terraform_data.@role.output") },
    other: { role: value("role", '"admin"') },
    differs: ["changed terraform_data.grant <terraform_data.role.output>"],
  },
  "write-only": {
    change: { web: server("web", 'password = "first-password"') },
    edit: { web: server("web", 'password = "second-password"') },
    differs: ["changed cloud_server.web <cloud_server.web.password>"],
  },
  "data-source": {
    base: { role: block('data "cloud_lookup" "@role"', 'key = "role"') },
    change: { grant: grant("data.cloud_lookup.@role.value") },
    outside: ({ lookups }) => (lookups.role = "admin"),
    differs: ["changed terraform_data.grant <data.cloud_lookup.role.value>"],
  },

  "provider-config": {
    alone: true,
    base: { a: value("a", 1), provider: provider('"dev"') },
    change: { web: server("web") },
    other: { provider: provider('"prod"') },
    differs: ["changed cloud_server.web <provider.cloud>"],
  },
  "provider-local": {
    alone: true,
    base: { a: value("a", 1), provider: provider("local.@region"), region: local("region", '"dev"') },
    change: { web: server("web") },
    other: { region: local("region", '"prod"') },
    differs: ["changed cloud_server.web <local.region>"],
  },
};

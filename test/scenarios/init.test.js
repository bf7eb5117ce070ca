import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const home = process.env.PLANLOCK_HOME ?? fileURLToPath(new URL("../..", import.meta.url));
const WORKFLOW = ".github/workflows/planlock.yml";
const DRIFT = ".github/workflows/planlock-drift.yml";
const CONFIG = ".github/planlock.yml";

const root = (key) => `terraform {\n  backend "s3" {\n    bucket = "state"\n    key = "${key}"\n  }\n}\n`;

let repository;
beforeEach(() => {
  repository = mkdtempSync(join(tmpdir(), "planlock-init-"));
  git("init", "--initial-branch=trunk");
});
afterEach(() => rmSync(repository, { recursive: true }));

const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Mira", "-c", "user.email=mira@example.com", ...args], { cwd: repository });
const read = (path) => readFileSync(join(repository, path), "utf8");
const exists = (path) => existsSync(join(repository, path));

function write(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), content);
  }
}

function commit(files = {}) {
  write(files);
  git("add", "--all");
  git("commit", "--message=Change");
}

const planlock = (args, dir = ".") =>
  spawnSync(process.execPath, [join(home, "dist/planlock.js"), ...args], {
    cwd: join(repository, dir),
    encoding: "utf8",
  });

const stacks = () => JSON.parse(planlock(["stacks", "--json"]).stdout);

test("plain roots get the workflow and the dashboard, wherever the command is run", () => {
  commit({ "app/main.tf": root("app") });

  const { status, stdout } = planlock(["init"], "app");

  expect(status).toBe(0);
  expect(read(WORKFLOW)).toContain("branches: [trunk]");
  expect(read(CONFIG)).toMatch(/^#.*\n\ndashboard: true\n$/);
  expect(stdout).toMatch(/Found 1 stack\..*PLANLOCK_KEY.*`planlock\/gate` a required status check on `trunk`\./s);
});

test("var files for each environment become stacks on separate states", () => {
  commit({ "app/main.tf": root("app"), "app/env/dev.tfvars": "", "app/env/prod.tfvars": "" });

  expect(planlock(["init"]).stdout).toContain("Each var file is taken to have a workspace of its name");
  commit();

  const [dev, prod] = stacks();
  expect([dev, prod]).toMatchObject([
    { name: "app@dev", varFiles: ["env/dev.tfvars"] },
    { name: "app@prod", varFiles: ["env/prod.tfvars"] },
  ]);
  expect(dev.lockKey).not.toBe(prod.lockKey);
});

test("an Atlantis repository keeps its projects, their order and its trigger word", () => {
  commit({
    "app/main.tf": root("app"),
    "bootstrap/main.tf": root("bootstrap"),
    "network/main.tf": "# The server supplied this backend.\n",
    "atlantis.yml": `version: 3
parallel_plan: true
projects:
  - { name: network, dir: network }
  - { name: app, dir: app, workspace: prod, depends_on: [network] }
`,
  });

  expect(planlock(["init"]).stdout).toContain("atlantis.yml:2: `parallel_plan` was left out.");
  commit();

  expect(stacks()).toMatchObject([
    { name: "app@prod", workspace: "prod", dependsOn: ["network"] },
    { name: "network", workspace: "default" },
  ]);
  expect(read(WORKFLOW)).toContain("'atlantis'");
});

test("what the workflow does not install is left to do", () => {
  commit({
    "app/main.tf": root("app"),
    "db/terragrunt.hcl": 'terraform {\n  source = "../app"\n}\n',
    "atlantis.yaml": "projects: [{ dir: app, terraform_version: 1.5.7 }, { dir: db, terraform_version: 1.9.8 }]",
  });

  expect(planlock(["init"]).stdout).toContain("install Terragrunt");
});

test("a Stategraph repository keeps its file, and learns what stands in the way", () => {
  commit({
    "app/main.tf": root("app"),
    ".terrateam/config.yml": "destination_branches: [trunk, dev]\naccess_control:\n  files: { deploy: ['team:sre'] }\n",
  });

  const { stdout } = planlock(["init"]);

  expect(stdout).toMatch(/nothing is applied while they stand:\s+- \.terrateam\/config\.yml:3: /);
  expect(stdout).toContain("`planlock/gate/BRANCH`");
  expect(read(WORKFLOW)).toContain("branches: [trunk, dev]");
  expect(exists(CONFIG)).toBe(false);
});

test("nothing is overwritten, committed or not", () => {
  commit({ "app/main.tf": root("app"), "atlantis.yaml": "projects: [{ dir: app }]" });
  write({
    [WORKFLOW]: "# mine\n",
    [CONFIG]: "# mine too\n",
    ".github/workflows/nightly.yml": "uses: acme/planlock/actions/drift-check@v1",
  });

  expect(planlock(["init"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`Kept ${WORKFLOW} as it is.`),
  });
  expect([read(WORKFLOW), read(CONFIG)]).toEqual(["# mine\n", "# mine too\n"]);
  expect(exists(DRIFT)).toBe(false);
});

test("a broken Atlantis file is named, and nothing is written", () => {
  commit({ "app/main.tf": root("app"), "atlantis.yaml": "version: 3\nprojects: app\n" });

  expect(planlock(["init"])).toMatchObject({ status: 1, stderr: expect.stringContaining("atlantis.yaml:2: ") });
  expect(exists(".github")).toBe(false);
});

test("a repository that pins Terraform gets Terraform, and is told so", () => {
  commit({ "app/main.tf": root("app"), ".terraform-version": "1.9.8\n" });

  expect(planlock(["init"]).stdout).toContain("Terraform, from your lock and version files");
  expect(read(WORKFLOW)).toContain("hashicorp/setup-terraform");
  expect(read(DRIFT)).toContain("hashicorp/setup-terraform");
});

test("--split does not pass a one-job workflow off as split", () => {
  commit({ "app/main.tf": root("app") });
  planlock(["init"]);

  expect(planlock(["init", "--split"])).toMatchObject({ status: 1, stderr: expect.stringContaining("Delete it") });
});

test("validate fails until the stacks can be initialised, and names what recent commits changed in vain", () => {
  commit({
    "live/app/main.tf": 'terraform {\n  backend "s3" {\n    key = "app"\n  }\n}\n',
    "live/backend.hcl": 'bucket = "state"\n',
  });
  commit({ "legacy/main.tf": "# No backend.\n" });

  expect(planlock(["validate"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/lacks `bucket`.*`live\/app`/),
  });
  expect(planlock(["init"]).stdout).toMatch(/1 of the last 1 infrastructure commit changed.*`legacy\/main.tf`/);
  expect(planlock(["validate", "--all"])).toMatchObject({
    status: 0,
    stdout: `${CONFIG} is valid. Found 1 stack.\n`,
    stderr: expect.stringContaining(":\n  `legacy/main.tf`"),
  });
});

test("`stacks --json` shows a partial backend that lacks a setting", () => {
  const partial = 'terraform {\n  backend "s3" {\n    key = "state"\n  }\n}\n';
  const config = "dirs:\n  given: { backend_config: { bucket: state } }\n";
  commit({ "given/main.tf": partial, "lacking/main.tf": partial, ".github/planlock.yml": config });

  expect(stacks()).toMatchObject([
    { name: "given", missingBackendConfig: false },
    { name: "lacking", missingBackendConfig: true },
  ]);
});

test("`stacks --json` shows the order, the role and the backend's files, and no setting or variable", () => {
  const role = "arn:aws:iam::111111111111:role/ci";
  const prod = { role, backend_config: ["prod.hcl", "token=hunter2"], env: { PASSWORD: "hunter2" } };
  const config = JSON.stringify({ promotion: ["dev", "prod"], dirs: { prod } });
  commit({ "dev/main.tf": root("dev"), "prod/main.tf": root("prod"), "prod/prod.hcl": "", [CONFIG]: config });

  const found = stacks();

  expect(found).toMatchObject([
    { promotedFrom: [], backendFiles: [] },
    { promotedFrom: ["dev"], backendFiles: ["prod.hcl"], role: { plan: role, apply: role } },
  ]);
  expect(JSON.stringify(found)).not.toContain("hunter2");
});

test("`stacks` says when the configuration on disk is not the one that it reads", () => {
  const remark = () => planlock(["stacks"]).stderr;
  commit({ "app/main.tf": root("app") });

  write({ [CONFIG]: "# Zoë's\n" });
  expect(remark()).toMatch(/^\.github\/planlock\.yml has changes that are not committed.*\n$/);
  commit();
  expect(remark()).toBe("");
  write({ [CONFIG]: "# Zoë's\r\n" });
  expect(remark()).toBe("");
  write({ [CONFIG]: "# Mira's\n" });
  expect(remark()).toContain("not committed");
});

test.each([
  ["dirs: 3", /planlock\.yml:1: .*\nCorrect the file, then run the command again\.\n$/],
  [`extends: acme/rules/base.yml@${"a".repeat(40)}`, /`extends` names `acme\/rules`.*`origin`/],
])("`validate` says what to do about %s", (config, advice) => {
  commit({ [CONFIG]: config });

  expect(planlock(["validate"])).toMatchObject({ status: 1, stderr: expect.stringMatching(advice) });
});

test("the version is printed, and only a near miss gets a suggestion", () => {
  expect(planlock(["--version"]).stdout).toMatch(/^planlock \d+\.\d+\.\d+\n$/);
  expect(planlock(["stakcs"]).stderr).toContain("Did you mean `stacks`?");
  expect(planlock(["--verbose"]).stderr).not.toContain("Did you mean");
});

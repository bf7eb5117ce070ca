import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { locateTools } from "../../../scripts/tools/locate.js";
import { printing, startMachine } from "./machine.js";

let machine;
beforeEach(async () => (machine = await startMachine()));
afterEach(() => machine.stop());

/** Adds a micromamba that puts `files` in the prefix, and returns a function that gives the arguments of its calls. */
function addMicromamba(...files) {
  const calls = machine.addProgram("calls", "");
  machine.addProgram(
    "bin/micromamba",
    `#!${process.execPath}
    const fs = require("node:fs"), path = require("node:path"), args = process.argv.slice(2);
    fs.appendFileSync(${JSON.stringify(calls)}, JSON.stringify(args) + "\\n");
    for (const file of ${JSON.stringify(files)}) {
      const target = path.join(args[args.indexOf("--prefix") + 1], file);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, "");
    }`,
  );
  return () => readFileSync(calls, "utf8").split("\n").filter(Boolean).map(JSON.parse);
}

describe("PATH", () => {
  test("gives the first copy that is new enough, and nothing is installed", async () => {
    const calls = addMicromamba("bin/terraform");
    machine.addProgram("bin/terraform", printing("Terraform v1.9.8"));
    const path = machine.addProgram("later/terraform", printing("Terraform v1.100.0"));
    expect((await machine.install("terraform")).terraform).toBe(path);
    expect(locateTools(machine.directory).terraform).toBe(path);
    expect(calls()).toEqual([]);
  });

  test.each([
    ["an old version", "terraform", printing("Terraform v1.11.4")],
    ["a shim that gives no version", "terraform", printing("No version is set")],
    ["a shim that fails", "terraform", `${printing("Terraform v9.0.0")}exit 1\n`],
    ["the other engine under its name", "terraform", printing("OpenTofu v9.0.0")],
    ["a build without a version", "terragrunt", printing("terragrunt version latest")],
  ])("does not give %s", async (_, name, text) => {
    machine.addProgram(`bin/${name}`, text);
    expect((await machine.install(name))[name]).toBeUndefined();
  });

  test("gives a program that starts only with a home directory", async () => {
    const path = machine.addProgram("bin/terraform", `${printing("Terraform v9.0.0")}test -d "$HOME"\n`);
    expect((await machine.install("terraform")).terraform).toBe(path);
  });

  test("is searched again only when the copy changes", async () => {
    const path = machine.addProgram("bin/terraform", `${printing("Terraform v9.0.0")}echo asked >> "$0.log"\n`);
    await machine.install("terraform");
    await machine.install("terraform");
    expect(readFileSync(`${path}.log`, "utf8")).toBe("asked\n");

    machine.addProgram("bin/terraform", printing("Terraform v1.0.0"));
    expect((await machine.install("terraform")).terraform).toBeUndefined();
  });

  test("gives a Node of exactly the major version", async () => {
    const [name, major] = process.version.startsWith("v24.") ? ["node20", 20] : ["node24", 24];
    machine.addProgram("bin/node", printing("v25.0.0"));
    const path = machine.addProgram("later/node", printing(`v${major}.1.0`));
    expect((await machine.install(name))[name]).toBe(path);
  });
});

describe("micromamba", () => {
  test("installs only what is asked for and missing, from conda-forge alone", async () => {
    const calls = addMicromamba("bin/tofu");
    machine.addProgram("bin/terraform", printing("Terraform v9.0.0"));
    const { tofu } = await machine.install("tofu", "terraform");
    await machine.install("tofu", "terraform");

    expect(tofu).toBe(join(machine.directory, "tofu/bin/tofu"));
    expect(calls().map((args) => args.join(" "))).toEqual([
      expect.stringMatching(/ --override-channels --channel conda-forge opentofu=[\d.]+$/),
    ]);
    expect(machine.requests).toEqual([]);
  });

  test("installs a removed tool again", async () => {
    addMicromamba("bin/tofu");
    const { tofu } = await machine.install("tofu");
    rmSync(tofu);
    expect(locateTools(machine.directory).tofu).toBeUndefined();
    expect((await machine.install("tofu")).tofu).toBe(tofu);
  });

  test("gives providers as a mirror for both engines", async () => {
    const provider = "hashicorp/null/3.3.0/linux_amd64/terraform-provider-null_v3.3.0";
    addMicromamba(`plugins/registry.terraform.io/${provider}`);
    const { providers } = await machine.install("providers");
    const mirror = JSON.parse(/path = (".*")/.exec(readFileSync(providers, "utf8"))[1]);
    expect(existsSync(join(mirror, "registry.terraform.io", provider))).toBe(true);
    expect(existsSync(join(mirror, "registry.opentofu.org", provider))).toBe(true);
  });
});

test("an unknown tool is an error that lists the known ones", async () => {
  await expect(machine.install("opentofu")).rejects.toThrow(/Unknown tool "opentofu". The tools are tofu, /);
});

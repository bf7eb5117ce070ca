import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { requirementOf } from "../../../scripts/tools/requirements.js";
import { TOFU_RELEASE } from "../../../scripts/tools/tofu-release.js";
import { printing, startMachine } from "./machine.js";

const ZIP = `tofu_${TOFU_RELEASE}_${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}.zip`;
const SUMS = `tofu_${TOFU_RELEASE}_SHA256SUMS`;

const zipOf = (name, text) => zipSync({ [name]: Uint8Array.from(Buffer.from(text)) });
const lineFor = (content, name) => `${createHash("sha256").update(content).digest("hex")}  ${name}\n`;

const zip = zipOf("tofu", printing("from the release"));
const otherPlatform = lineFor("other", `tofu_${TOFU_RELEASE}_openbsd_386.zip`);
const sound = { [ZIP]: zip, [SUMS]: otherPlatform + lineFor(zip, ZIP) };

let machine;
beforeEach(async () => (machine = await startMachine()));
afterEach(() => machine.stop());

function publish(files) {
  for (const [name, content] of Object.entries(files))
    machine.releases.set(`/mirror/v${TOFU_RELEASE}/${name}`, content);
}

test("without micromamba, a release with the right checksum is installed once and runs", async () => {
  publish(sound);
  const { tofu } = await machine.install("tofu");
  expect(tofu).toBe(join(machine.directory, "tofu/bin/tofu"));
  expect(execFileSync(tofu, { encoding: "utf8" })).toBe("from the release\n");

  expect((await machine.install("tofu")).tofu).toBe(tofu);
  expect(machine.requests).toHaveLength(2);
});

test("when micromamba fails, OpenTofu alone comes from the release", async () => {
  publish(sound);
  machine.addProgram("bin/micromamba", "#!/bin/sh\necho 'nothing provides it' >&2\nexit 1\n");
  const { tofu, terraform } = await machine.install("terraform", "tofu");
  expect(execFileSync(tofu, { encoding: "utf8" })).toBe("from the release\n");
  expect(terraform).toBeUndefined();
  expect(machine.log).toContain("  micromamba failed: nothing provides it");
});

const empty = zipOf("README.md", "nothing to run");
test.each([
  ["a wrong checksum", { ...sound, [ZIP]: zipOf("tofu", printing("altered")) }, /has the checksum \w{64}, but/],
  ["a checksum for other files only", { ...sound, [SUMS]: otherPlatform + lineFor(zip, `${ZIP}.sig`) }, /no checksum/],
  ["no checksum file", { [ZIP]: zip }, /SHA256SUMS: HTTP 404/],
  ["no archive", { [SUMS]: sound[SUMS] }, /\.zip: HTTP 404/],
  ["an archive without the program", { [ZIP]: empty, [SUMS]: lineFor(empty, ZIP) }, /holds no tofu/],
])("%s installs nothing", async (_, files, reason) => {
  publish(files);
  expect((await machine.install("tofu")).tofu).toBeUndefined();
  expect(existsSync(join(machine.directory, "tofu"))).toBe(false);
  expect(machine.log.at(-1)).toMatch(reason);
});

test("the release is new enough for environment.yml", () => {
  expect(requirementOf("tofu").accepts(TOFU_RELEASE)).toBe(true);
});

// The memory that the root action takes on a large state, and what one large file costs when three stacks carry it.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { stateOf } from "../../test/world/seed.js";
import { range } from "./measure.js";
import { inWorld } from "./world.js";

// Linux starts a process's `maxRSS` at its parent's, and this parent holds the state too.
const REPORT = `import { readFileSync } from "node:fs";
process.on("exit", () => {
  const [, peak] = /VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"));
  const { user, system } = process.cpuUsage();
  console.error("Used:", peak / 1024, (user + system) / 1e6);
});`;
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(REPORT)}` };

/** Plans and applies. Gives the greater peak of planlock's own process, and its processor time in both runs. */
async function planAndApply(world, files) {
  const measured = async (result) => {
    const run = await world.last({ env });
    assert.equal(run.result, result, run.log.slice(-4000));
    const [peak, seconds] = /^Used: (\S+) (\S+)$/m.exec(run.log).slice(1).map(Number);
    console.error(`large: ${result} in ${Math.round(peak)} MiB and ${seconds.toFixed(1)} s of its own processor time`);
    return { peak, seconds };
  };
  const pull = world.openPull({ files });
  const plan = await measured("planned");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  const apply = await measured("applied");
  return { peak: Math.max(plan.peak, apply.peak), seconds: plan.seconds + apply.seconds };
}

const text = (length) => randomBytes(length * 0.75).toString("base64");

/** 10 kB in a state, with a secret and a number that no double holds. */
function ordinary() {
  const names = range(60).map((index) => `setting_${index}`);
  const value = { ...Object.fromEntries(names.map((name) => [name, text(40)])), password: text(24), id: 2 ** 60 };
  const types = { ...Object.fromEntries(names.map((name) => [name, "string"])), password: "string", id: "number" };
  const input = { value, type: ["object", types] };
  return { input, secrets: [["input", "password"].map((value) => ({ type: "get_attr", value }))] };
}

/** 5 MB in a state, which does not compress. */
const huge = () => ({ input: { value: text(2_500_000), type: "string" }, secrets: [] });

/** A resource with as many instances as fill `bytes` of a state, and its code. */
function filling(name, bytes, make) {
  const [resource] = stateOf({ [name]: {} }).resources;
  const instances = [];
  for (let size = 0; size < bytes; size += JSON.stringify(instances.at(-1)).length) {
    const { input, secrets } = make();
    const attributes = { id: text(24), input, output: input, triggers_replace: null };
    instances.push({ index_key: instances.length, schema_version: 0, attributes, sensitive_attributes: secrets });
  }
  const code = `resource "terraform_data" "${name}" {
  count = ${instances.length}
  lifecycle { ignore_changes = [input] }
}
`;
  return { resource: { ...resource, instances }, code };
}

/** One addition to a state that has this many bytes in ordinary resources, and this many in huge values. */
export function largeState(inOrdinary, inHuge) {
  const parts = [filling("ordinary", inOrdinary, ordinary), filling("huge", inHuge, huge)];
  const files = (world) => ({ "app/main.tf": world.backend("app") + parts.map(({ code }) => code).join("") });
  const resources = parts.map(({ resource }) => resource).filter(({ instances }) => instances.length > 0);
  return inWorld(files, async (world) => {
    world.stateBackend.write("app", { ...stateOf({}), resources });
    const used = await planAndApply(world, { "app/added.tf": 'resource "terraform_data" "added" {}\n' });
    const before = resources.flatMap(({ instances }) => instances).length;
    assert.equal(Object.keys(world.resources("app")).length, before + 1);
    assert(JSON.stringify(world.state("app")).length >= inOrdinary + inHuge);
    return used;
  });
}

const STACKS = ["one", "two", "three"];
const BUILD = `hooks:
  plan:
    pre:
      - { type: run, cmd: [dd, if=/dev/urandom, of=function.zip, bs=1M, count=50, iflag=fullblock] }
`;
const DEPLOY = `resource "terraform_data" "function" {
  input = "../function.zip"
  provisioner "local-exec" { command = "test -s \${self.input}" }
}
`;

/** Three stacks deploy one file of 50 MiB, which only the job that plans builds. */
export function sharedFile() {
  const inEach = (file, text) => Object.fromEntries(STACKS.map((name) => [`${name}/${file}`, text(name)]));
  const files = (world) => ({ ".github/planlock.yml": BUILD, ...inEach("backend.tf", (name) => world.backend(name)) });
  return inWorld(files, async (world) => {
    const used = await planAndApply(
      world,
      inEach("main.tf", () => DEPLOY),
    );
    const { zip } = world.artifacts.find(({ name }) => name.startsWith("planlock-plans-"));
    return { ...used, stored: zip.length / 2 ** 20 };
  });
}

/** These runs take minutes, and their memory hardly varies, so one of each stands for every round. */
export async function prepare() {
  const [state, file] = [await largeState(25e6, 25e6), await sharedFile()];
  return () => ({
    largeStatePeakMiB: state.peak,
    largeStateCpuSeconds: state.seconds,
    sharedFileArtifactMiB: file.stored,
    sharedFileCpuSeconds: file.seconds,
  });
}

import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Carrier } from "../../../src/core/adapters/vault/carrier.js";

let top, root, temp, carrier;
beforeEach(() => {
  top = realpathSync(mkdtempSync(join(tmpdir(), "planlock-carrier-")));
  [root, temp] = [join(top, "repo"), join(top, "temp")];
  for (const folder of [root, temp]) mkdirSync(folder);
  carrier = new Carrier(root, [temp]);
});
afterEach(() => rmSync(top, { recursive: true }));

const file = (path, text, more) => ({ from: "temp", path, executable: false, data: Buffer.from(text), ...more });
const seen = (carried) => carrier.withFiles([carried], root, async () => readFileSync(carried.path, "utf8"));

test("a file outside this runner's temporary folders is never written", async () => {
  await expect(seen(file(join(top, "a.zip"), "planned"))).rejects.toThrow("none of this runner's temporary folders");
  expect(existsSync(join(top, "a.zip"))).toBe(false);
});

test("what the apply's own step wrote stays, where the plan's was a step's too", async () => {
  const path = join(temp, "kubeconfig");
  carrier.plansEnded();
  await sleep(20);
  writeFileSync(path, "the apply's");
  expect(await seen(file(path, "the plan's", { byStep: true }))).toBe("the apply's");
  await carrier.tidy();
  expect(existsSync(path)).toBe(true);
});

test("what an earlier job's step left is refused, and another plan's of this job is replaced", async () => {
  const path = join(temp, "build.txt");
  writeFileSync(path, "prod");
  await sleep(20);
  carrier.plansEnded();
  await expect(seen(file(path, "dev", { byStep: true }))).rejects.toThrow("another file there");
  carrier.planned([file(path, "prod", { byStep: true })]);
  expect(await seen(file(path, "dev", { byStep: true }))).toBe("dev");
});

test("an archive that a later plan of this job wrote over is put back", async () => {
  const path = join(temp, "a.zip");
  writeFileSync(path, "prod");
  carrier.planned([file(path, "prod")]);
  expect(await seen(file(path, "dev"))).toBe("dev");
});

test("stacks that need different files at one path take turns, even after a failure", async () => {
  const path = join(temp, "a.zip");
  const failing = carrier.withFiles([file(path, "dev")], root, async () => {
    await new Promise(setImmediate);
    throw new Error(readFileSync(path, "utf8"));
  });
  const waiting = seen(file(path, "prod"));
  await expect(failing).rejects.toThrow("dev");
  expect(await waiting).toBe("prod");
});

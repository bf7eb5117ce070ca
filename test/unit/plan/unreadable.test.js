import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Engine } from "../../../src/core/adapters/engine/engine.js";
import { digestContent, digestMatches } from "../../../src/core/adapters/plan-source/read-files.js";
import { hasCaughtUp, versionAfter, versionOfErrored } from "../../../src/core/domain/plan/state-version.js";

const workDir = mkdtempSync(join(tmpdir(), "unreadable-"));
afterAll(() => rmSync(workDir, { recursive: true }));

/** File modes would not stop root, so this file is too large to be read instead. It takes no space. */
function writeUnreadable(name) {
  writeFileSync(join(workDir, name), "");
  truncateSync(join(workDir, name), 2 ** 31 + 1);
}

test("a fingerprint takes a missing file or a folder for no file, and refuses one that it cannot read", async () => {
  mkdirSync(join(workDir, "folder"));
  expect(await digestContent(join(workDir, "folder"))).toBeUndefined();
  expect(await digestMatches(workDir, "missing", digestContent)).toEqual(expect.any(String));
  writeUnreadable("image");
  await expect(digestContent(join(workDir, "image"))).rejects.toThrow("could not be read");
});

test("an `errored.tfstate` that cannot be read is not taken for none", async () => {
  const engine = new Engine({ release: {}, launcher: { workDir } });
  expect(await engine.erroredState()).toBeUndefined();
  writeUnreadable("errored.tfstate");
  expect(await engine.erroredState()).toBe("unreadable");
});

test("a lost state blocks its stack until the backend has a newer one than the backup", () => {
  const backup = { lineage: "a", serial: 4 };
  const lost = versionAfter(JSON.stringify(backup));
  expect(hasCaughtUp(backup, lost)).toBe(false);
  expect(hasCaughtUp({ lineage: "b", serial: 5 }, lost)).toBe(false);
  expect(hasCaughtUp({ lineage: "a", serial: 5 }, lost)).toBe(true);
  expect(hasCaughtUp(undefined, versionAfter(""))).toBe(false);
  expect(hasCaughtUp({ lineage: "first", serial: 1 }, versionAfter(""))).toBe(true);
});

test.each([
  ["an empty backend", "", undefined, false],
  ["an empty backend, as the engine prints it", "", { lineage: "", serial: 0 }, false],
  ["what the apply saved before it failed", "", { lineage: "a", serial: 1 }, false],
  ["a push to an empty backend", "", { lineage: "new", serial: 1 }, true],
  ["a push to a backend that was printed as empty", '{"lineage":"","serial":0}', { lineage: "new", serial: 1 }, true],
  ["another state in place of an earlier one", '{"lineage":"a","serial":1}', { lineage: "new", serial: 9 }, false],
])("whether an errored state is restored by %s", (_, backup, stored, expected) => {
  expect(hasCaughtUp(stored, versionOfErrored('{"lineage":"a","serial":2}', backup))).toBe(expected);
});

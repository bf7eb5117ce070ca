// The simulator's `node:fs` answers as the real one does, errors included.
import * as real from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { machine } from "../../simulator/machine/current.js";
import { Disk } from "../../simulator/machine/disk.js";
import * as model from "../../simulator/machine/fs.js";

const OPERATIONS = {
  write: (fs, path) => fs.writeFile(path, path),
  read: (fs, path) => fs.readFile(path, "utf8"),
  list: (fs, path) => fs.readdir(path),
  mkdir: (fs, path) => fs.mkdir(path, { recursive: true }).then(() => undefined),
  stat: (fs, path) => fs.stat(path).then((found) => [found.isFile(), found.isDirectory()]),
  remove: (fs, path) => fs.rm(path),
  removeAll: (fs, path) => fs.rm(path, { recursive: true, force: true }),
};

const operation = fc.tuple(fc.constantFrom(...Object.keys(OPERATIONS)), fc.constantFrom("a", "b", "a/a", "a/b"));

test("any sequence of operations gives the same results", async () => {
  const sameResults = async (operations) => {
    const root = await real.mkdtemp(join(tmpdir(), "planlock-disk-"));
    machine.job = { disk: new Disk(() => 0) };
    machine.job.disk.mkdir(root);
    try {
      for (const [name, path] of operations) {
        const on = (fs) => OPERATIONS[name](fs, join(root, path)).catch(({ code }) => code);
        expect([name, path, await on(model)]).toEqual([name, path, await on(real)]);
      }
    } finally {
      await real.rm(root, { recursive: true });
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(operation, { maxLength: 12 }), sameResults), { seed: 1, numRuns: 200 });
});

// A temporary copy of the checkout, which is all that a mutation run edits.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const LINKED = ["node_modules", ".tools"];
const LEFT_OUT = [".git", "coverage", "dist"];
const JEST = ["--experimental-vm-modules", "--no-warnings", "node_modules/jest/bin/jest.js"];

/** The run cannot say anything about its mutants. */
export class CannotJudge extends Error {}

export class Copy {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "planlock-mutate-")));
  #files = 0;
  #running = new Set();

  constructor(checkout) {
    process.on("exit", () => {
      for (const child of this.#running) child.kill();
      fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
    });
    for (const name of fs.readdirSync(checkout).filter((each) => !LEFT_OUT.includes(each))) {
      const [from, to] = [join(checkout, name), join(this.root, name)];
      if (LINKED.includes(name)) fs.symlinkSync(from, to);
      else fs.cpSync(from, to, { recursive: true });
    }
  }

  /** A path that nothing has yet. */
  scratch = () => join(this.root, `.scratch-${++this.#files}`);

  /** Gives files other texts while `use` runs. */
  async edited(texts, use) {
    const paths = Object.keys(texts).map((file) => join(this.root, file));
    const before = paths.map((path) => fs.readFileSync(path));
    const write = (contents) => paths.forEach((path, index) => fs.writeFileSync(path, contents[index]));
    write(Object.values(texts));
    try {
      return await use();
    } finally {
      write(before);
    }
  }

  /** Runs jest in one process. Returns its report, with all that it printed as `output`. */
  async test(args, env) {
    const report = this.scratch();
    // Only a scenario needs the tools and the bundles.
    const runner = args.some((arg) => arg.startsWith("test/scenarios/")) ? ["scripts/test.js"] : JEST;
    const options = ["-i", "--json", `--outputFile=${report}`, `--cacheDirectory=${join(this.root, ".cache")}`];
    const child = spawn(process.execPath, [...runner, ...options, ...args], {
      cwd: this.root,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    this.#running.add(child);
    await once(child, "close");
    this.#running.delete(child);
    if (!fs.existsSync(report)) throw new CannotJudge(`${output}\nJest ended without a report.`);
    return { ...JSON.parse(fs.readFileSync(report, "utf8")), output };
  }

  /** As `test`, for a run that must pass. */
  async pass(args, env) {
    const report = await this.test(args, env);
    if (!report.success) throw new CannotJudge(`${report.output}\nThe tests fail with no mutant on.`);
    if (report.numPassedTests === 0) throw new CannotJudge(`${report.output}\nNo test ran for ${args.join(" ")}.`);
    return report;
  }
}

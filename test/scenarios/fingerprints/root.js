// A root module on disk, with a real engine, a local state and a cloud of its own.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { lacksTools } from "../../world/story.js";
import { startCloud } from "./provider/cloud.js";

const HOME = process.env.PLANLOCK_HOME ?? fileURLToPath(new URL("../../..", import.meta.url));

export function onEachEngine(declare, engines = ["tofu", "terraform"]) {
  for (const engine of engines) if (!lacksTools(engine, [engine])) describe(engine, () => declare(engine));
}

export async function inRoot(engine, use) {
  const root = new Root(engine, await startCloud());
  try {
    return await use(root);
  } finally {
    root.cloud.close();
    rmSync(root.home, { recursive: true });
  }
}

class Root {
  #files = {};
  #calls = "";

  constructor(engine, cloud) {
    this.engine = engine;
    this.cloud = cloud;
    this.home = mkdtempSync(join(tmpdir(), "planlock-root-"));
    this.dir = join(this.home, "root");
    const bin = join(this.home, "bin");
    for (const dir of [this.dir, bin]) mkdirSync(dir);
    symlinkSync(locateTools()[engine], join(bin, engine));
    this.env = { ...cloud.env, HOME: this.home, PATH: `${bin}:/usr/bin:/bin`, CHECKPOINT_DISABLE: "1" };
    // These runs are so short that collecting garbage and waking threads would be much of their cost.
    Object.assign(this.env, { GOGC: "800", GOMAXPROCS: "1" });
    if (locateTools().providers) this.env.TF_CLI_CONFIG_FILE = locateTools().providers;
  }

  /** Makes these layers the configuration, later ones over earlier ones. Like git, it writes only what differs. */
  async checkOut(...layers) {
    const files = Object.assign({}, ...layers);
    for (const path of Object.keys(this.#files)) if (!(path in files)) rmSync(join(this.dir, path));
    for (const [path, text] of Object.entries(files)) if (text !== this.#files[path]) this.write(path, text);
    this.#files = files;

    const calls = String(Object.values(files).flatMap((text) => text.match(/module "\w+"/g) ?? []));
    if (calls !== this.#calls) await this.succeed("get");
    this.#calls = calls;
  }

  write(path, text) {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), text);
  }

  read(path) {
    return existsSync(join(this.dir, path)) ? readFileSync(join(this.dir, path), "utf8") : undefined;
  }

  async plan(file, ...layers) {
    await this.checkOut(...layers);
    await this.succeed("plan", `-out=${file}`);
  }

  async apply(...layers) {
    await this.checkOut(...layers);
    await this.succeed("apply", "-auto-approve");
  }

  show(file) {
    return this.succeed("show", "-json", file);
  }

  async succeed(...args) {
    const { code, stdout, stderr } = await this.attempt(...args);
    if (code !== 0) throw new Error(`${this.engine} ${args.join(" ")} failed:\n${stderr}`);
    return stdout;
  }

  attempt(...args) {
    return this.#run(this.engine, args, { TF_CLI_ARGS: "-no-color", TF_INPUT: "0" });
  }

  planlock(...args) {
    return this.#run(process.execPath, [join(HOME, "dist/planlock.js"), ...args]);
  }

  async compare(reviewed, next) {
    const { code, stdout, stderr } = await this.planlock("compare", ...reviewed, "--with", next, "--json");
    if (code === 1) throw new Error(stderr);
    return { code, stderr, ...JSON.parse(stdout) };
  }

  #run(program, args, env) {
    const options = { cwd: this.dir, env: { ...this.env, ...env }, maxBuffer: Infinity };
    return new Promise((resolve) => {
      execFile(program, args, options, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }));
    });
  }
}

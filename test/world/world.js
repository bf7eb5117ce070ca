import { rm } from "node:fs/promises";
import { dispatchEvent, scheduleEvent } from "../fake-github/model/events.js";
import { MAIN } from "../fake-github/model/hub.js";
import { createIssue } from "../fake-github/model/issues.js";
import { moveBranch, openPull } from "../fake-github/model/pulls.js";
import { addDeploymentStatus } from "../fake-github/model/statuses.js";
import { KEY } from "./defaults.js";
import { everythingSent } from "./everything-sent.js";
import { attributeLines } from "./hcl.js";
import { LEDGER_REF, ledgerLog, readLedger, rewriteLedger } from "./ledger.js";
import { Job } from "./runner/job.js";
import { playWorkflow } from "./runner/workflow.js";
import { stateOf } from "./seed.js";
import { Issue, Pull, step } from "./threads.js";

const SETTLE_LIMIT = 50;

export class World {
  #github;
  #backend;
  #jobs = [];
  key = KEY;
  /** Every finished run, in the order of finishing. */
  runs = [];

  constructor(dir, github, defaults, backend, outside) {
    const { hub, faults, states } = github;
    this.#github = github;
    Object.assign(this, { dir, hub, faults, outside, stateBackend: backend ?? states });
    /** The options of every run, unless it has its own. */
    this.defaults = { engine: "tofu", env: {}, ...defaults, inputs: { "encryption-key": KEY, ...defaults.inputs } };
    this.#backend = backend;
    this.defaults.env = { ...backend?.env, ...this.defaults.env };
    for (const name of ["url", "serverUrl", "settings", "people", "events", "calls", "violations"])
      this[name] = hub[name];
  }

  get engine() {
    return this.defaults.engine;
  }

  /** Grows with every request to GitHub and every line that a job prints. */
  get progress() {
    return this.#jobs.reduce((sum, job) => sum + job.linesPrinted, this.calls.length);
  }

  advance(ms) {
    this.hub.clock.advance(ms);
  }

  backend(name, settings = {}) {
    const { stateBackend } = this;
    if (stateBackend.block) return stateBackend.block(name, settings);
    const lines = attributeLines({ ...stateBackend.settings(name), ...settings }, 4);
    return `terraform {\n  backend "${stateBackend.type}" {\n${lines}  }\n}\n`;
  }

  state(name) {
    return this.stateBackend.read(name);
  }

  /** Gives a state `terraform_data` resources without the runs that would create them. */
  seed(name, resources) {
    this.stateBackend.write(name, stateOf(resources));
  }

  resources(name) {
    const entries = (this.state(name)?.resources ?? []).flatMap((resource) => {
      const parts = [resource.module, resource.mode === "data" && "data", resource.type, resource.name];
      return resource.instances.map(({ index_key: key, attributes }) => [
        parts.filter(Boolean).join(".") + (key === undefined ? "" : `[${JSON.stringify(key)}]`),
        attributes,
      ]);
    });
    return Object.fromEntries(entries);
  }

  resolveFiles = (files) => (typeof files === "function" ? files(this) : files);

  #commit(from, files, by, message) {
    const { repository } = this.hub;
    step(this.hub, by);
    const parent = repository.resolve(from.head ?? from);
    if (!parent && repository.branch(MAIN)) throw new Error(`There is no branch or commit ${from}.`);
    return repository.commit({ parent, files: this.resolveFiles(files), by, message });
  }

  push(branch, files, { by = "ines", from = MAIN, message = `Change ${branch}` } = {}) {
    const sha = this.#commit(this.tip(branch) ?? from, files, by, message);
    moveBranch(this.hub, branch, sha, by);
    return sha;
  }

  deleteBranch(branch, by = "mira") {
    step(this.hub, by);
    moveBranch(this.hub, branch, undefined, by);
  }

  tip(branch = MAIN) {
    return this.hub.repository.branch(branch);
  }

  file(path, branch = MAIN) {
    return this.hub.repository.read(branch, path);
  }

  openPull({ author = "mira", files, base = MAIN, from = base, draft = false, fork = false, ...rest } = {}) {
    const number = this.hub.issues.length + 1;
    const { branch = `change-${number}`, title = `Change ${number}`, body, labels } = rest;
    const existing = fork ? undefined : this.tip(branch);
    const head = this.#commit(existing ?? from, files ?? {}, author, title);
    if (!fork) moveBranch(this.hub, branch, head, author);
    return this.#pull(openPull(this.hub, { author, title, body, labels, branch, base, head, draft, fork }));
  }

  #pull(record) {
    return new Pull(this.hub, record, this.resolveFiles);
  }

  openIssue({ author = "rex", title = "A question", body, labels } = {}) {
    step(this.hub, author);
    return new Issue(this.hub, createIssue(this.hub, author, { title, body, labels }));
  }

  schedule() {
    step(this.hub, "maya");
    return scheduleEvent(this.hub, "maya");
  }

  dispatch(inputs, { by = "mira", ref = MAIN } = {}) {
    step(this.hub, by);
    return dispatchEvent(this.hub, by, ref, inputs);
  }

  start(event, options = {}) {
    if (!event) throw new Error("There is no event to run.");
    if (this.events.includes(event)) this.events.splice(this.events.indexOf(event), 1);
    const job = new Job(this, event, options);
    this.#jobs.push(job);
    return job;
  }

  async run(event, options) {
    if (!this.defaults.example) return this.start(event, options).finished;
    if (this.events.includes(event)) this.events.splice(this.events.indexOf(event), 1);
    return playWorkflow(this, event, options);
  }

  next(options) {
    return this.run(this.events[0], options);
  }

  /** Runs the newest queued event, and drops those before it. */
  last(options) {
    return this.run(this.events.splice(0).at(-1), options);
  }

  async settle({ limit = SETTLE_LIMIT, ...options } = {}) {
    const runs = [];
    while (this.events.length > 0) {
      if (runs.length === limit) throw new Error(`Events are still queued after ${limit} runs.`);
      runs.push(await this.next(options));
    }
    return runs;
  }

  /** A token for a client in the test itself. */
  token(permissions) {
    return this.hub.issueToken(permissions);
  }

  /** A GitHub App's token, which expires after an hour. */
  appToken(permissions) {
    return this.hub.issueToken(permissions, undefined, 3_600_000);
  }

  get pulls() {
    return this.hub.pulls.map((record) => this.#pull(record));
  }

  get issues() {
    return this.hub.issues.filter(({ isPull }) => !isPull).map((record) => new Issue(this.hub, record));
  }

  get deployments() {
    return this.hub.deployments.map((deployment) => ({
      ...deployment,
      state: deployment.statuses.at(-1)?.state,
      deactivate: (by) => {
        step(this.hub, by);
        addDeploymentStatus(this.hub, deployment, by, { state: "inactive" });
      },
    }));
  }

  get artifacts() {
    return this.hub.artifacts.filter(({ listed }) => listed);
  }

  ledger(ref = LEDGER_REF) {
    return readLedger(this.hub, ref);
  }

  ledgerLog(ref = LEDGER_REF) {
    return ledgerLog(this.hub, ref);
  }

  rewriteLedger(change, ref = LEDGER_REF) {
    rewriteLedger(this.hub, ref, change);
  }

  deleteLedger(ref = LEDGER_REF) {
    this.hub.repository.setRef(ref, undefined);
  }

  everythingSent() {
    return everythingSent(this.hub, this.runs);
  }

  /** Ends what still runs, and throws if any client broke GitHub's contract or tried to leave this machine. */
  async close() {
    for (const job of this.#jobs) job.kill();
    this.faults.clear();
    await Promise.allSettled(this.#jobs.map(({ finished }) => finished));
    await this.#github.close();
    await this.#backend?.close();
    this.outside.close();
    await rm(this.dir, { recursive: true, force: true, maxRetries: 3 });
    if (this.violations.length > 0) throw new Error(`The world's rules were broken:\n${this.violations.join("\n")}`);
  }
}

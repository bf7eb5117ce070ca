// The repository's workflows, which are the examples that planlock ships, and the events that wait to start them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { WORKFLOW } from "../../fake-github/model/hub.js";
import { found } from "../../fake-github/refusal.js";

const files = new Map();
function yamlAt(...path) {
  const file = join(...path);
  if (!files.has(file)) files.set(file, parse(readFileSync(file, "utf8")));
  return files.get(file);
}

export const pathOf = ({ file }) => `.github/workflows/${file}`;

/** An example as the repository has it: with the workflow's inputs in each of planlock's steps, and its filters. */
function textOf(example, { inputs, paths, branches }) {
  const workflow = structuredClone(example);
  for (const step of Object.values(workflow.jobs).flatMap(({ steps }) => steps))
    if (/^OWNER\/planlock(?!\/actions\/discover)/.test(step.uses)) step.with = { ...step.with, ...inputs };
  if (paths) workflow.on.pull_request.paths = paths.map((path) => `${path}**`);
  if (branches) workflow.on.pull_request.branches = branches;
  return stringify(workflow);
}

export class Workflows {
  /** The runs that GitHub has yet to start: `{ id, event, workflow }`. */
  pending = [];
  /** The inputs that people have since given to every step. */
  added = {};
  /** Whether people have given every step the token of an App that may edit workflows. */
  useApp = false;
  /** The texts that the team's edits have given to workflow files. */
  edited = new Set();
  #world;
  #counts = new Map();

  /**
   * Each of `wanted` is `{ name, example, inputs, paths, branches, isOptional }`, and gets a drift check with the same inputs.
   * An optional one runs only from a commit that has its file.
   */
  constructor(world, wanted) {
    this.#world = world;
    const load = (file, name, more) => {
      const example = yamlAt(world.product.source, "examples", name);
      return { ...more, file, jobs: example.jobs, text: textOf(example, more) };
    };
    this.all = wanted.map(({ name, example, ...more }) => ({
      ...load(`${name}.yml`, example, more),
      drift: load(`${name}-drift.yml`, "drift.yml", { inputs: more.inputs }),
    }));
  }

  /** Those of the default branch. */
  get main() {
    return this.#at(this.#world.tip);
  }

  get drift() {
    return this.main.map(({ drift }) => drift);
  }

  /** The files of a workflow and of its drift check. */
  filesOf(workflow) {
    return Object.fromEntries([workflow, workflow.drift].map((each) => [pathOf(each), each.text]));
  }

  #at(commit) {
    return this.all.filter((each) => !each.isOptional || this.#world.objects.entriesOf(commit).has(pathOf(each)));
  }

  /** A run follows the file of its event's commit. */
  #asIn(commit, workflow) {
    const text = this.edited.size > 0 && this.#world.objects.filesOf(commit)[pathOf(workflow)];
    return this.edited.has(text) ? { ...workflow, inputs: undefined, jobs: parse(text).jobs } : workflow;
  }

  defaultsOf(action) {
    const { inputs } = yamlAt(this.#world.product.source, action === "root" ? "." : `actions/${action}`, "action.yml");
    return Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.default ?? ""]));
  }

  /** The fake GitHub knows one workflow's name. `handle` makes its event, which then goes to the workflow named. */
  dispatch({ workflow_id }, handle) {
    const workflow = found(this.main.find(({ file }) => file === workflow_id));
    const reply = handle({ workflow_id: WORKFLOW });
    this.#world.hub.events.at(-1).workflows = [workflow];
    return reply;
  }

  /** Turns GitHub's new events into pending runs. Their ids name what caused them, so they outlast shrinking. */
  collect(cause) {
    for (const event of this.#world.hub.events.splice(0)) {
      for (const workflow of (event.workflows ?? this.#at(event.sha)).filter((each) =>
        this.#isStartedBy(event, each),
      )) {
        const id = `${cause} ${event.name} ${workflow.file}`;
        this.#counts.set(id, (this.#counts.get(id) ?? 0) + 1);
        this.pending.push({ id: `${id} ${this.#counts.get(id)}`, event, workflow: this.#asIn(event.sha, workflow) });
      }
    }
  }

  #isStartedBy({ name, payload: { action, pull_request: pull } }, workflow) {
    if (name !== "pull_request" || this.#passesFilters(pull, workflow)) return true;
    // Only the sweep can find a close that starts no run.
    const hasRun = (run) => run.workflow.file === workflow.file && run.thread?.number === pull.number;
    if (action === "closed" && this.#world.runs.some(hasRun)) this.#world.needsSweep = true;
    return false;
  }

  /** A `paths` filter goes by the pull request's own diff. `branches` are plain names. */
  #passesFilters(pull, { paths, branches }) {
    if (branches && !branches.includes(pull.base.ref)) return false;
    if (!paths) return true;
    const { objects } = this.#world.hub.repository;
    const changed = objects.changed(objects.mergeBase(pull.base.sha, pull.head.sha), pull.head.sha);
    return changed.some((path) => paths.some((folder) => path.startsWith(folder)));
  }
}

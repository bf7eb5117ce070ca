// Plays a story that is written by hand in the simulator's world, where a run takes milliseconds.
import { test } from "@jest/globals";
import { Reached } from "../../simulator/reached.js";
import * as code from "../../simulator/team/code.js";
import * as people from "../../simulator/team/people.js";
import { World } from "../../simulator/world.js";
import { product } from "./product.js";

export const config = (settings) => ({ [code.CONFIG]: JSON.stringify(settings) });
export const server = (dir, size) => ({ [`${dir}/server.tf`]: code.resource("server", `"${size}"`) });
export const stack = (dir, state = dir) => ({ [`${dir}/backend.tf`]: code.backend(`"${state}"`) });

/** Each edit is to the files of the default branch, and `null` deletes one. */
class StoryWorld extends World {
  /** The story's own assertions take the judge's place, which knows only the simulated team's kind of repository. */
  judge = new Proxy({}, { get: () => () => ({}) });

  #edited(edits) {
    return { ...this.objects.filesOf(this.tip), ...edits };
  }

  openPull(edits, author = "mira") {
    return people.propose(this, `change-${this.hub.pulls.length}`, this.#edited(edits), author);
  }

  push(edits, by = "mira") {
    people.push(this, "main", [this.tip], this.#edited(edits), by);
  }

  /** Gives a command, and lets every run end. Returns the thread's last reply. */
  async command(thread, by, text) {
    thread.say(by, `planlock ${text}`);
    await this.settle();
    return thread.replies.at(-1);
  }

  async checkDrift() {
    this.schedule(this.workflows.drift);
    await this.settle();
  }

  get storedLedger() {
    return JSON.parse(this.objects.filesOf(this.hub.repository.ref("refs/planlock/ledger"))["state.json"]);
  }

  get issues() {
    return people.issuesOf(this);
  }

  serverIn(state) {
    return this.cloud.live(state)["terraform_data.server"];
  }
}

export const planIdOn = ({ body }) => /(?:apply | as `)([0-9a-f]{8})/.exec(body)?.[1];

/** A workflow that plans one directory, and that a pull request starts only if it changes that. */
export const workflowFor = (dir, more) => ({
  ...{ name: dir, inputs: { "working-directory": dir }, paths: [`${dir}/`], isOptional: true },
  ...more,
});

/** Without `workflows`, the repository has one, and no file of it. */
export function story(name, { files, example = "one-job.yml", workflows = [] }, play) {
  test(name, async () => {
    const wanted = (workflows.length > 0 ? workflows : [{ name: "planlock" }]).map((each) => ({ example, ...each }));
    const world = new StoryWorld(product, new Reached(), { seed: 1, workflows: wanted });
    const written = workflows.map((_, index) => world.workflows.filesOf(world.workflows.all[index]));
    world.hub.repository.setRef(
      "refs/heads/main",
      people.commit(world, [], Object.assign({}, ...written, files), "maya"),
    );
    await play(world);
  });
}

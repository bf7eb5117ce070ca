import { adviceOn, stateUnlockOn } from "../advice.js";
import { pullOf } from "../runners.js";

/** The people of `train` mode: approve and `planlock queue`. A maintainer sees to a train that has stopped. */
export class Cast {
  static config = "mode: train\ntrain: { max_size: 3 }\n";
  static settings = { requiredStatuses: ["planlock/gate"] };
  static inLine = /^### Number \d+ in line/m;
  #attempts = 0;

  constructor(world) {
    this.world = world;
  }

  step(change) {
    const { pull } = change;
    if (pull.state !== "open") return;
    const advice = adviceOn(pull);
    if (advice === "merge" && pull.gate?.state === "success") pull.merge();
    else if (advice === "queue" && !this.#stop) this.#approveAndQueue(change);
    else if (advice === "plan" || advice === "silent") pull.say("mira", "planlock plan");
  }

  /** Carries on with a stopped train, and rolls it back if that fails twice. */
  tend(pending) {
    const issue = this.#stop;
    if (!issue) return void (this.#attempts = 0);
    if (pending.some((event) => [issue.number, undefined].includes(pullOf(event)))) return;

    const [approval] = /planlock apply [0-9a-f]{8}[^`]*/.exec(issue.replies.at(-1)) ?? [];
    const unlock = stateUnlockOn(issue, this.world.stateBackend);
    const isAnswered = issue.comments.at(-1)?.author !== "maya";
    if (unlock) issue.say("maya", unlock);
    else if (approval && isAnswered) issue.say("maya", approval);
    else if (++this.#attempts % 3 > 0) issue.say("ines", "planlock plan");
    else issue.say("ines", "planlock rollback");
  }

  meddle(change, dice) {
    const { pull } = change;
    const queue = () => pull.say("ines", "planlock queue");
    const leaving = (act) => () => {
      change.leaveLine();
      act();
    };
    const revise = leaving(() => change.revise());
    dice
      .pick([
        [() => this.#approveAndQueue(change), queue],
        [() => change.approve(), revise, queue],
        [() => this.#approveAndQueue(change), revise],
        [revise],
        [leaving(() => pull.say("mira", "planlock queue --leave"))],
        [() => pull.say("ines", "planlock plan")],
        [() => pull.close()],
      ])
      .forEach((act) => act());
  }

  get #stop() {
    return this.world.issues.find(({ state, title }) => state === "open" && title.endsWith("has stopped"));
  }

  #approveAndQueue(change) {
    change.approve();
    change.pull.say("mira", "planlock queue");
  }
}

import { adviceOn, stateUnlockOn } from "../advice.js";

/**
 * The people of the default mode: approve, `planlock apply`, merge.
 *
 * A cast is all that differs between modes. It gives the `config`, GitHub's `settings` and how the comment reads once
 * a change is `inLine`. It takes a change one `step` further on planlock's advice, may `meddle` with it at any moment,
 * and may `tend` planlock's issues. Whoever approves does so through the change.
 */
export class Cast {
  static config = "mode: before-merge\n";
  static settings = { requiredStatuses: ["planlock/gate"] };
  static inLine = /^(### Plan|(### )?Waiting for the lock)/m;

  constructor(world) {
    this.world = world;
  }

  /** Called while no run of this pull request is queued or under way. */
  step(change) {
    const { pull } = change;
    const advice = adviceOn(pull);
    if (pull.state !== "open") return advice === "reopen" && pull.state === "closed" ? pull.reopen() : undefined;
    if (pull.gate?.state === "success") return pull.merge();

    const unlock = stateUnlockOn(pull, this.world.stateBackend);
    if (unlock) pull.say("maya", unlock);
    else if (advice === "apply") this.#approveAndApply(change);
    else if (advice === "plan" || advice === "silent") pull.say("mira", "planlock plan");
  }

  /** What impatient people do, in or out of turn, with runs under way or not. */
  meddle(change, dice) {
    const { pull } = change;
    const apply = () => pull.say("ines", "planlock apply");
    dice
      .pick([
        [() => this.#approveAndApply(change)],
        [() => this.#approveAndApply(change), apply],
        [() => change.approve(), () => change.revise(), apply],
        [() => this.#approveAndApply(change), () => change.revise()],
        [() => change.revise()],
        [() => pull.say("ines", "planlock plan")],
        [() => pull.close()],
      ])
      .forEach((act) => act());
  }

  #approveAndApply(change) {
    change.approve();
    change.pull.say("mira", "planlock apply");
  }
}

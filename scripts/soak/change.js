export const STACKS = ["api", "cache", "db", "net", "web"];

/** The clock of the state backend's history. */
export const now = () => performance.timeOrigin + performance.now();

/**
 * One pull request, and when people did and saw what. It adds a resource of its own to each of its stacks, and none
 * ever removes one. So a state says whose work it holds, and a plan that ignores another's unmerged work destroys it.
 */
export class Change {
  openedAt = now();
  /** When it was first seen to hold its locks or to wait for them. */
  inLineAt;
  /** When it was first closed, merged or taken out of line, which gives up its turn. */
  leftAt;
  /** `{ at, shown }`, where `shown` is the comment that the reviewer read. */
  approvals = [];
  #revision = 1;
  #observedAt = now();

  constructor(world, serial, stacks) {
    Object.assign(this, { stacks, resource: `change_${serial}` });
    this.pull = world.openPull({ author: "mira", files: this.#files() });
    this.name = `#${this.pull.number}`;
  }

  /** Unique to the change, the revision and the stack. */
  valueIn(stack) {
    return `${this.resource}-${stack}-v${this.#revision}`;
  }

  #files() {
    const code = (stack) => `resource "terraform_data" "${this.resource}" {\n  input = "${this.valueIn(stack)}"\n}\n`;
    return Object.fromEntries(this.stacks.map((stack) => [`${stack}/${this.resource}.tf`, code(stack)]));
  }

  revise() {
    this.#revision += 1;
    this.pull.push(this.#files());
  }

  approve() {
    this.approvals.push({ at: now(), shown: this.pull.comment ?? "" });
    this.pull.approve("tomas");
  }

  /** Notes what the pull request's page shows now, whoever brought that about. */
  observe(inLine) {
    const { state, comment = "", replies } = this.pull;
    if (inLine.test(comment)) this.inLineAt ??= now();
    // A train says so only after it has gone on without it.
    if (replies.some((reply) => /^### (Held back|Out of the train)/m.test(reply))) this.leftAt ??= this.#observedAt;
    if (state !== "open") this.leaveLine();
    this.#observedAt = now();
  }

  leaveLine() {
    this.leftAt ??= now();
  }
}

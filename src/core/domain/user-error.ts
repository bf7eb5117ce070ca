import type { Advice } from "./advice.js";
import type { Problem } from "./problem.js";

/** A problem that a user can fix, with the fix. Any other error is our bug, and prints a stack. */
export class UserError extends Error {
  constructor(
    problem: string,
    readonly remedy: Advice,
    options?: ErrorOptions,
  ) {
    super(problem, options);
  }

  static of({ cause, remedy = "" }: Problem): UserError {
    return new UserError(cause, remedy);
  }

  get problem(): Problem {
    return { cause: this.message, remedy: this.remedy };
  }
}

/** A command names something that it cannot have. Nothing has gone wrong in planlock, so it is shown as a refusal. */
export class Mistyped extends UserError {}

/** A mutant is taken to hang once a test has passed this many times as many guards as it does unmutated. */
const PATIENCE = 100;
const LEAST_STEPS = 100_000;

/** What the instrumented source calls as `mutation`. At most one mutant is on at a time. */
export class Switch {
  #on;
  #steps = 0;
  #limit = Infinity;
  #reached = new Set();

  /** A mutant is reached only where it would change the truth of its expression. */
  guard(id, forced, value) {
    if (++this.#steps > this.#limit) throw new Error("The mutant hangs.");
    if (Boolean(value) === forced) return value;
    if (this.#on === undefined) this.#reached.add(id);
    return id === this.#on ? forced : value;
  }

  /** Runs a test unmutated. Returns the mutants that it reaches, and how many guards it passes. */
  async trace(test) {
    [this.#steps, this.#reached] = [0, new Set()];
    await test();
    return { reached: [...this.#reached], steps: this.#steps };
  }

  async #fails(test, id, steps) {
    [this.#on, this.#steps, this.#limit] = [id, 0, LEAST_STEPS + PATIENCE * steps];
    try {
      await test();
      return false;
    } catch {
      return true;
    } finally {
      [this.#on, this.#limit] = [undefined, Infinity];
    }
  }

  /** Runs a test again for each living mutant that it reaches. Returns those that make it fail. */
  async killedBy(test, living) {
    const { reached, steps } = await this.trace(test);
    const killed = [];
    for (const id of reached) if (living.has(id) && (await this.#fails(test, id, steps))) killed.push(id);
    // A test that cannot be run twice fails whatever the mutant does, and so proves nothing.
    return killed.length > 0 && (await this.#fails(test, undefined, steps)) ? [] : killed;
  }
}

/** GitHub's own clock: real time plus an offset, told in whole seconds. */
export class Clock {
  #offset = 0;

  now() {
    return Math.floor((Date.now() + this.#offset) / 1000) * 1000;
  }

  iso(later = 0) {
    return new Date(this.now() + later).toISOString().replace(".000Z", "Z");
  }

  advance(ms) {
    this.#offset += ms;
  }

  /** Separates two steps of a story, which would otherwise share a timestamp. */
  step() {
    this.advance(2000);
  }
}

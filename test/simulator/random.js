// Seeded choices. Nothing else in the simulator is random.

function mix(number) {
  let bits = Math.imul(number ^ (number >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return (bits ^ (bits >>> 15)) >>> 0;
}

/** A 32-bit hash of some values, as text. */
export function hash(...values) {
  const text = values.join(" ");
  let bits = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) bits = Math.imul(bits ^ text.charCodeAt(at), 0x01000193);
  return mix(bits);
}

export class Random {
  #state;

  constructor(...seed) {
    this.#state = hash(...seed);
  }

  bits() {
    return mix((this.#state = (this.#state + 0x9e3779b9) >>> 0));
  }

  below(limit) {
    return this.bits() % limit;
  }

  chance(probability) {
    return this.bits() / 2 ** 32 < probability;
  }

  hex(length) {
    let text = "";
    while (text.length < length) text += this.bits().toString(16).padStart(8, "0");
    return text.slice(0, length);
  }

  /**
   * Undefined for an empty list. The choice goes by the items' names and not by their places, so it stays the same
   * when shrinking has taken other items away.
   */
  pick(items, nameOf = String) {
    const salt = this.bits();
    const ranks = items.map((item) => hash(salt, nameOf(item)));
    return items[ranks.indexOf(Math.min(...ranks))];
  }

  /** One key of `weights`. */
  weighted(weights) {
    const entries = Object.entries(weights);
    let rest = (this.bits() / 2 ** 32) * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return entries.find(([, weight]) => (rest -= weight) < 0)[0];
  }
}

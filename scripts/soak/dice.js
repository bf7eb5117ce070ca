import { createHash } from "node:crypto";

/** Seeded chance. Each user has dice of its own, so that its draws do not shift when another's timing does. */
export class Dice {
  #name;
  #draws = 0;

  constructor(name) {
    this.#name = name;
  }

  for(user) {
    return new Dice(`${this.#name}/${user}`);
  }

  #draw() {
    return createHash("sha256").update(`${this.#name}:${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
  }

  chance(probability) {
    return this.#draw() < probability;
  }

  between(least, most) {
    return least + Math.floor(this.#draw() * (most - least + 1));
  }

  pick(list) {
    return list[this.between(0, list.length - 1)];
  }

  some(list, count) {
    const left = [...list];
    return Array.from({ length: count }, () => left.splice(this.between(0, left.length - 1), 1)[0]);
  }
}

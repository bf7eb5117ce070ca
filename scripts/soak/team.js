import { Change, STACKS } from "./change.js";
import { pullOf } from "./runners.js";

const MOST_OPEN = 5;
const RATES = { open: 0.4, meddle: 0.15, sweep: 0.03 };

/** Decides who acts when. What they do is the cast's business. */
export class Team {
  #world;
  #cast;
  #dice;
  #stackDice;
  changes = [];

  constructor(world, cast, dice, planned) {
    this.#world = world;
    this.#cast = cast;
    this.#dice = dice;
    this.#stackDice = dice.for("stacks");
    this.planned = planned;
  }

  get #open() {
    return this.changes.filter(({ pull }) => pull.state === "open");
  }

  get unfinished() {
    return this.#open.length;
  }

  open(stacks = this.#stackDice.some(STACKS, this.#stackDice.between(1, 3))) {
    this.changes.push(new Change(this.#world, this.changes.length + 1, stacks));
  }

  observe() {
    for (const change of this.changes) change.observe(this.#cast.constructor.inLine);
  }

  /** `pending` are the events that are queued or running. In calm weather, people only follow advice. */
  act(pending, stormy) {
    this.observe();
    const busy = new Set(pending.map(pullOf));
    for (const change of this.changes) if (!busy.has(change.pull.number)) this.#cast.step(change);
    this.#cast.tend?.(pending);
    if (stormy) this.#stir();
    this.observe();
  }

  #stir() {
    const dice = this.#dice;
    if (this.unfinished > 0 && dice.chance(RATES.meddle)) this.#cast.meddle(dice.pick(this.#open), dice);
    if (dice.chance(RATES.sweep)) this.#world.schedule();
    const hasRoom = this.changes.length < this.planned && this.unfinished < MOST_OPEN;
    if (hasRoom && (this.unfinished < 2 || dice.chance(RATES.open))) this.open();
  }
}

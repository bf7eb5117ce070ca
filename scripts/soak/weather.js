const RATES = { request: 0.02, dropped: 0.05, duplicated: 0.06, late: 0.25, killed: 0.12, killedAtState: 0.15 };

/** About as many as the longest flow makes. A run with fewer survives. */
const MOST_WRITES = 16;

/** Everything that goes wrong: with requests, with the delivery of events, and with runners. */
export class Weather {
  #world;
  #dice;
  #endRequestFaults;
  #dropped = 0;
  #duplicated = 0;
  stormy = true;

  constructor(world, dice, seed) {
    this.#world = world;
    this.#dice = dice;
    this.#endRequestFaults = world.faults.random({ seed, rate: RATES.request });
  }

  calm() {
    this.stormy = false;
    this.#endRequestFaults();
  }

  #strikes(fault) {
    return this.stormy && this.#dice.chance(RATES[fault]);
  }

  /** Takes an event off the queue. Returns nothing if it is lost. */
  deliver() {
    const { events } = this.#world;
    const [event] = events.splice(this.#strikes("late") ? this.#dice.between(0, events.length - 1) : 0, 1);
    if (this.#strikes("dropped")) return void this.#dropped++;
    if (this.#strikes("duplicated")) {
      this.#duplicated++;
      events.push({ ...event });
    }
    return event;
  }

  /** Where the next run dies, if it gets there. */
  killAt() {
    const when = this.#dice.pick(["before", "after"]);
    if (this.#strikes("killed")) return { write: this.#dice.between(1, MOST_WRITES), when };
    // Few of all writes go to a state, and a kill there does the most harm.
    return this.#strikes("killedAtState") ? { match: "state/write", when } : undefined;
  }

  /** How often each kind of fault has struck. */
  tally() {
    const { calls, runs } = this.#world;
    const tally = {
      killed: runs.filter(({ killed }) => killed).length,
      "dropped-event": this.#dropped,
      "duplicated-event": this.#duplicated,
    };
    for (const { fault } of calls) if (fault) tally[fault] = (tally[fault] ?? 0) + 1;
    return tally;
  }
}

import { machine } from "./current.js";

/** The product asked for something that the simulator lacks. That fails the history, even if the product catches it. */
export function notModelled(what) {
  machine.job?.world.violate("model", `The simulator does not model ${what}.`);
  throw new Error(`The simulator does not model ${what}.`);
}

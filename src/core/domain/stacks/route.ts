// A route is the way by which a stack reaches its state. Equal routes open the same state, whatever else has changed.
import { digestOf } from "../digest.js";

const GUESSED = "route:";

/** For a stack whose code does not say where its state is. `clues` are all that could decide it. */
export const guessedRoute = (clues: object): string => GUESSED + digestOf(clues).slice(0, 16);

/** Whether a lock key was made from a backend's address, and not from a name. */
export const isIdentity = (key: string): boolean => /^\w+:[0-9a-f]{16}$/.test(key) && !isGuessed(key);

/** Whether only `init` can tell where the route leads. Any other route is the identity of its state. */
export const isGuessed = (route: string): boolean => route.startsWith(GUESSED);

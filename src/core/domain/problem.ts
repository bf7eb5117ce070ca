import * as z from "zod";
import { Advice } from "./advice.js";

/** The cause of a problem, and the next step where there is one. */
export const Problem = z.object({ cause: z.string(), remedy: Advice.optional() });
export type Problem = z.infer<typeof Problem>;

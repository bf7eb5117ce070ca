import * as z from "zod";

/** The cause of a problem, and the next step where there is one. */
export const Problem = z.object({ cause: z.string(), remedy: z.string().optional() });
export type Problem = z.infer<typeof Problem>;

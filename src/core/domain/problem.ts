import * as z from "zod";

/** What is wrong, and the next step. */
export const Problem = z.object({ cause: z.string(), remedy: z.string() });
export type Problem = z.infer<typeof Problem>;

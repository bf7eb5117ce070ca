import * as z from "zod";

/** What is wrong, and the next step where there is one. */
export const Problem = z.object({ cause: z.string(), remedy: z.string().optional() });
export type Problem = z.infer<typeof Problem>;

import * as z from "zod";

/** Milliseconds since the epoch, by GitHub's clock. */
export const Time = z.number();

export const HolderText = z.string();

export const Job = z.object({ run: z.number(), attempt: z.number(), job: z.string(), runner: z.string() });
export type Job = z.infer<typeof Job>;

/** One file of a workflow artifact. */
export const StoredFile = z.object({ run: z.number(), artifact: z.number(), file: z.string(), sha256: z.string() });
export type StoredFile = z.infer<typeof StoredFile>;

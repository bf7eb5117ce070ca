import { sha256 } from "../../domain/digest.js";
import type { Request } from "../../domain/rules/request.js";
import type { Services } from "../ports.js";

export function threadOf(request: Request): number | undefined {
  if (request.kind === "command") return request.thread;
  return "pull" in request ? request.pull : undefined;
}

/** Replies where the request came from. Steps of one run that have the same to say, say it once. */
export async function answer(s: Pick<Services, "comments" | "job">, request: Request, text: string): Promise<void> {
  const thread = threadOf(request);
  if (thread !== undefined)
    await s.comments.reply(thread, `${s.job.run}-${s.job.attempt}-${sha256(text).slice(0, 8)}`, text);
}

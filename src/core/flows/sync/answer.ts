import { sha256 } from "../../domain/digest.js";
import { pullIn, type Request } from "../../domain/rules/request.js";
import type { Ports } from "../ports.js";

export function threadOf(request: Request): number | undefined {
  if (request.kind === "command") return request.thread;
  return pullIn(request);
}

/** Replies where the request came from. If several steps of one run have the same reply, it is posted once. */
export async function answer(s: Ports<"comments" | "job">, request: Request, text: string): Promise<void> {
  const thread = threadOf(request);
  if (thread !== undefined)
    await s.comments.reply(thread, `${s.job.run}-${s.job.attempt}-${sha256(text).slice(0, 8)}`, text);
}

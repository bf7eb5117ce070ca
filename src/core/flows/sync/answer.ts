import { sha256 } from "../../domain/digest.js";
import { fromScope } from "../../domain/render/scopes.js";
import { scopeToName } from "../../domain/ledger/scope-name.js";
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

/** The same, naming the workflow where there are several. A ledger that cannot be read must not cost the reply. */
export async function answerFromScope(
  s: Ports<"comments" | "job" | "ledger">,
  request: Request,
  text: string,
): Promise<void> {
  if (threadOf(request) === undefined) return;
  const scope = await s.ledger.current().then(scopeToName, () => undefined);
  await answer(s, request, fromScope(scope, text));
}

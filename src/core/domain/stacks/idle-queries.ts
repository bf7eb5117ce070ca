// A window or a schedule whose tag query matches no stack does nothing, and nothing else would say so.
import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery, type Tagged } from "../config/tag-query.js";
import { quote } from "../text/quoting.js";

export function idleQueries(config: Config, stacks: Tagged[]): string[] {
  return (["windows", "schedules", "notifications"] as const).flatMap((key) =>
    config[key].flatMap(({ tag_query }) =>
      !tag_query || stacks.some((stack) => matchesQuery(parseTagQuery(tag_query), stack))
        ? []
        : `In ${quote(key)}, the tag query ${quote(tag_query)} matches no stack. To name a directory, write \`dir:PATH\`.`,
    ),
  );
}

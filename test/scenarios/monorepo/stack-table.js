/** The status of each stack in the plan comment's table, less its plan id. Unchanged stacks have no row. */
export function stackTable({ comment }) {
  const rows = [...comment.matchAll(/^\| `(.+?)` \|.*\| (.+?)(?: as `\w+`)? \|$/gm)];
  return Object.fromEntries(rows.map(([, stack, status]) => [stack, status.replaceAll("*", "")]));
}

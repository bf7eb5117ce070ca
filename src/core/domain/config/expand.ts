import { UserError } from "../user-error.js";

/** Replaces `$NAME` and `${NAME}`; `$$` is a dollar sign. A value is never expanded again, so it stays text. */
export function expand(text: string, env: Readonly<Record<string, string | undefined>>): string {
  return text.replace(/\$(?:\$|([a-z_]\w*)|\{([a-z_]\w*)\})/gi, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return "$";
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value !== undefined) return value;
    throw new UserError(
      `A step uses \`$${name}\`, which is not set.`,
      `Set it in an earlier \`env\` step or in the job's \`env\`, or write \`$$${name}\` to leave it to the command.`,
    );
  });
}

/** Undefined where the text uses a variable that is not set. */
export function expandIfSet(text: string, env: Readonly<Record<string, string | undefined>>): string | undefined {
  try {
    return expand(text, env);
  } catch {
    return undefined;
  }
}

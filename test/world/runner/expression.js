// As much of GitHub's expression language as the example workflows use. Anything else throws.

function valueOf(text, context) {
  const source = text.trim();
  const of = (part) => valueOf(part, context);
  if (source.includes("||")) return source.split("||").some(of);
  if (source.includes("&&")) return source.split("&&").every(of);
  if (source.includes("!="))
    return source
      .split("!=")
      .map(of)
      .reduce((left, right) => left !== right);
  if (source.startsWith("!")) return !of(source.slice(1));
  if (/^'[^']*'$/.test(source)) return source.slice(1, -1);
  if (/^[\w.-]+$/.test(source)) return source.split(".").reduce((at, key) => at?.[key], context) ?? "";

  const [, name, args] = /^(\w+)\((.*)\)$/.exec(source) ?? [];
  if (name === "always") return true;
  if (name === "cancelled") return false;
  if (name === "fromJSON") return JSON.parse(of(args));
  if (name === "contains")
    return args
      .split(",")
      .map(of)
      .reduce((all, part) => all.includes(part));
  throw new Error(`The world cannot evaluate ${source}.`);
}

const ALONE = /^\$\{\{([^}]*)\}\}$/;

/** A value that is one expression keeps that expression's type. */
export function expand(value, context) {
  if (typeof value !== "string") return value;
  if (ALONE.test(value)) return valueOf(ALONE.exec(value)[1], context);
  return value.replace(/\$\{\{(.*?)\}\}/g, (_, source) => valueOf(source, context));
}

/** A job's `if`. Without a status function, it also asks that every job in `needs` succeeded. */
export function holds(condition, context) {
  const succeeded = Object.values(context.needs).every(({ result }) => result === "success");
  if (!succeeded && !/(always|cancelled)\(\)/.test(condition)) return false;
  return Boolean(valueOf(ALONE.exec(condition)?.[1] ?? condition, context));
}

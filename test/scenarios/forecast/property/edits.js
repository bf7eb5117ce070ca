// One text holds both versions of a file: the base's and the pull request's.

export const edit = (before, after) => `«${before}¦${after}»`;

/** `life` is "added", "removed" or undefined. */
export const during = (life, text) => ({ added: edit("", text), removed: edit(text, "") })[life] ?? text;

export function versionOf(text, version) {
  const resolved = text.replace(/«([^«»¦]*)¦([^«»¦]*)»/g, (_, before, after) => ({ before, after })[version]);
  return resolved === text ? text : versionOf(resolved, version);
}

/** A file that is empty in that version does not exist. */
export const filesAt = (files, version) =>
  Object.fromEntries(
    Object.entries(files)
      .map(([path, text]) => [path, versionOf(text, version)])
      .filter(([, text]) => text !== ""),
  );

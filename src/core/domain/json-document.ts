/** The object or array that a text spells in JSON, if it does. */
export function documentIn(text: string): object | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  try {
    return JSON.parse(text) as object;
  } catch {
    return undefined;
  }
}

/** The object that a program's output ends with, whatever was printed before it. */
export function lastDocumentIn(output: string): object | undefined {
  for (const { index } of output.matchAll(/\{\s*"/g)) {
    const document = documentIn(output.slice(index));
    if (document) return document;
  }
  return undefined;
}

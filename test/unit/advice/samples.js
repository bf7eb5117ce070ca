/** Values of a schema: one for each member of a union, and for each word of an enum. A new kind needs no sample. */
export function samplesOf(schema, name = "") {
  const { type, shape, options, element, innerType } = schema.def;
  if (type === "object") {
    const fields = Object.entries(shape).map(([key, field]) => [key, samplesOf(field, key)]);
    const most = Math.max(1, ...fields.map(([, values]) => values.length));
    return Array.from({ length: most }, (_, index) =>
      Object.fromEntries(fields.map(([key, values]) => [key, values[index % values.length]])),
    );
  }
  if (type === "union") return options.flatMap((option) => samplesOf(option, name));
  if (type === "array") return samplesOf(element, name).map((value) => [value, value]);
  if (type === "optional") return [...samplesOf(innerType, name), undefined];
  if (type === "record") return [{ key: "app" }];
  if (type === "enum") return schema.options;
  if (type === "literal") return [...schema.values];
  if (type === "lazy") return ["Mend it."];
  return { string: [/^(holders?|ahead)$/.test(name) ? "#9" : "app"], number: [2], boolean: [true, false] }[type];
}

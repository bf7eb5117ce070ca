/** The arguments of a block, aligned as `terraform fmt` wants them. Those that are undefined are left out. */
export function attributeLines(settings, indent) {
  const attributes = Object.entries(settings).filter(([, value]) => value !== undefined);
  const width = Math.max(...attributes.map(([key]) => key.length));
  const text = (value) => (Array.isArray(value) ? `[${value.map(text).join(", ")}]` : JSON.stringify(value));
  return attributes.map(([key, value]) => `${" ".repeat(indent)}${key.padEnd(width)} = ${text(value)}\n`).join("");
}

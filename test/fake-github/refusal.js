/** An error answer that GitHub would give. */
export class Refusal extends Error {
  constructor(status, message, { errors, headers } = {}) {
    super(message);
    Object.assign(this, { status, errors, headers });
  }
}

/** A refusal that no correct client ever earns. It also fails the test. */
export class Violation extends Refusal {}

export function found(thing) {
  if (!thing) throw new Refusal(404, "Not Found");
  return thing;
}

export function limit(field, text, maximum, unit = "characters") {
  const size = unit === "bytes" ? Buffer.byteLength(text ?? "") : [...String(text ?? "")].length;
  if (size > maximum) throw new Violation(422, `${field} is too long (maximum is ${maximum} ${unit})`);
}

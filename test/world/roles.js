// Who may do what to a state backend. A role's credential is its name with a suffix.
const RIGHTS = { writer: ["list", "read", "write"], reader: ["list", "read"], fetcher: ["read"], stranger: [] };

export function credentialOf(role) {
  if (!(role in RIGHTS)) throw new Error(`There is no role ${role}. The roles are ${Object.keys(RIGHTS).join(", ")}.`);
  return `${role}-credential`;
}

/** The role whose credential an Authorization header holds, if any. */
export const roleOf = (authorization = "") =>
  Object.keys(RIGHTS).find((role) => authorization.includes(credentialOf(role)));

export const mayUse = (role, method) => RIGHTS[role].includes(["GET", "HEAD"].includes(method) ? "read" : "write");

/** Only S3 tells listing from reading. */
export const mayList = (role) => RIGHTS[role].includes("list");

export const PASSPHRASE = "a passphrase for the tests";

/** OpenTofu's encryption of `"state"`, `"plan"` or both, as `TF_ENCRYPTION` takes it. */
export const encryptionOf = (
  targets,
  { enforced = false, passphrase = JSON.stringify(PASSPHRASE) } = {},
) => `key_provider "pbkdf2" "key" {
  passphrase = ${passphrase}
  iterations = 200000
}
method "aes_gcm" "sealed" {
  keys = key_provider.pbkdf2.key
}
${targets.map((target) => `${target} {\n  method   = method.aes_gcm.sealed\n  enforced = ${enforced}\n}\n`).join("")}`;

/** The same as a file of a stack. */
export const encryptionFile = (...settings) =>
  `terraform {\n  encryption {\n${encryptionOf(...settings).replace(/^(?=.)/gm, "    ")}  }\n}\n`;

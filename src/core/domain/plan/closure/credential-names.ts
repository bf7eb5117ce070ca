// What providers call their credentials. A sensitive mark does not tell: a host or an account's id can have one too.

const ending = (words: string[]) => new RegExp(`(^|_)(${words.join("|")})(_(data|pem|base64|b64|content|value))?$`);

const SECRETS = [
  ...["token", "jwt", "assertion", "authorization", "password", "passwd", "passphrase"],
  ...["(api|app|access|secret|private|client|account|auth|license)_?key(_id)?", "(client|api|app|token)_secret"],
  ...["client_cert(ificate)?", "key_pem", "cert_pem"],
];
/** A secret store issues these anew along with each secret. Elsewhere, the same names only identify things. */
const COMPANIONS = ["user(_?name)?", "client_id", "token_id", "secret", "secret_id", "credentials"];

const [SECRET, SIGN_IN] = [ending(SECRETS), ending([...SECRETS, ...COMPANIONS])];

/** Spells names such as `accessToken`, `X-Api-Key` and `VAULT_TOKEN` in snake case, as an argument would be. */
const spelled = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])|[-. ]/g, "_").toLowerCase();

/** For an argument of a provider, or a key in one. */
export const takesCredential = (name: string): boolean => SIGN_IN.test(spelled(name));

/** For any other name, such as a data source's attribute. */
export const isSecretName = (name: string): boolean => SECRET.test(spelled(name));

/** The keys below these arguments are labels that the user chose. */
export const takesLabels = (name: string): boolean => /(^|_)(tags|labels|annotations)$/.test(name);

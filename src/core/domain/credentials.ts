import { documentIn } from "./json-document.js";

const SHORTEST_CREDENTIAL = 6;

// Names are matched in snake case. A bare `key` is the S3 backend's path to the state.
const CREDENTIAL =
  /passw(or)?d|passphrase|(secret|token|credential|header)s?(_|$)|(^|_)(sas|pass|pat|authorization|conn_str|connection_string|tf_encryption)(_|$)|(access|account|api|client|customer|encryption|license|master|private|signing|ssh)_?keys?(_|$)/;
const POINTER = /_(files?|paths?|dir|url|uri|endpoint|address|id|arn|name|prefix|suffix|type)$/;
/** What signed URLs call their credential, beyond the names above. */
const SIGNATURE = /^(sig|code)$|signature$/;

const URL_LOGIN = /:\/\/([^\s/:@]*)(?::([^\s/]*))?@/g;
/** `name=value` in a query, a connection string or a list of arguments. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)=(?=["']?([^\s&;"']+))/g;
const AUTHORIZATION = /^(?:basic|bearer|token) (\S+)$/i;

/** The values among backend settings or environment variables that look like credentials. */
export function credentialsIn(settings: Record<string, unknown>): string[] {
  return [...new Set(credentialsBelow(settings, false))];
}

function credentialsBelow(value: unknown, suspect: boolean): string[] {
  if (typeof value === "string") return credentialsInText(value, suspect);
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, child]) =>
    credentialsBelow(child, isCredential(name) || (suspect && !POINTER.test(snakeCase(name)))),
  );
}

function credentialsInText(text: string, suspect: boolean): string[] {
  const named = suspect ? [text, AUTHORIZATION.exec(text)?.[1] ?? ""] : [];
  const assigned = [...text.matchAll(ASSIGNMENT)]
    .filter(([, name = ""]) => isCredential(name) || SIGNATURE.test(snakeCase(name)))
    .flatMap(([, , value = ""]) => [value, percentDecoded(value)]);
  // A login without a password is a token, unless it is as short as `git`.
  const logins = [...text.matchAll(URL_LOGIN)].map(
    ([, user = "", password]) => password ?? (user.length < SHORTEST_CREDENTIAL ? "" : user),
  );
  return [
    ...[...named, ...assigned].filter((value) => value.length >= SHORTEST_CREDENTIAL),
    ...logins.filter((login) => login !== "").flatMap((login) => [login, percentDecoded(login)]),
    // A key file given inline holds a credential among harmless fields, such as the project's name.
    ...credentialsBelow(documentIn(text), false),
  ];
}

const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/\W/g, "_")
    .toLowerCase();

const isCredential = (name: string): boolean => CREDENTIAL.test(snakeCase(name)) && !POINTER.test(snakeCase(name));

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

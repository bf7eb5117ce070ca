// Reads a step's output as actions/runner does.

const HANDLED = new Set([
  ...["add-mask", "add-matcher", "remove-matcher", "add-path", "set-env", "set-output", "save-state"],
  ...["debug", "notice", "warning", "error", "group", "endgroup", "echo", "stop-commands"],
]);
const SHOWN = ["notice", "warning", "error", "group", "endgroup"];

// The modern form must start its line, after any whitespace. The legacy form counts anywhere.
const FORMS = [
  { pattern: /^\s*::([^ ]*?)(?: (.*?))?::(.*)$/s, separator: "," },
  { pattern: /##\[([^ \]]*)(?: ([^\]]*))?\](.*)$/s, separator: ";" },
];

const unescape = (text) => text.replace(/%(0D|0A|25|3A|2C)/g, (code) => decodeURIComponent(code));

function parse(line, isKnown) {
  for (const { pattern, separator } of FORMS) {
    const [, name, properties = "", message] = pattern.exec(line) ?? [];
    if (!name || !isKnown(name)) continue;
    const pairs = properties.split(separator).flatMap((pair) => {
      const [, key, value] = /^(.+?)=(.*)$/.exec(pair.trim()) ?? [];
      return key ? [[key, unescape(value)]] : [];
    });
    return { name: name.toLowerCase(), properties: Object.fromEntries(pairs), message: unescape(message) };
  }
  return undefined;
}

export function addMask(masks, secret) {
  for (const part of [secret, ...secret.split(/[\r\n]+/)]) if (part.trim()) masks.add(part.trim());
}

export class StepLog {
  #masks;
  #resumeToken;
  lines = [];
  commands = [];

  /** `masks` is the job's, since a mask outlives its step. */
  constructor(masks) {
    this.#masks = masks;
  }

  #show(line) {
    const longestFirst = [...this.#masks].filter((secret) => line.includes(secret)).sort((a, b) => b.length - a.length);
    this.lines.push(longestFirst.reduce((text, secret) => text.replaceAll(secret, "***"), line));
  }

  read(line) {
    if (this.#resumeToken) {
      if (parse(line, (name) => name === this.#resumeToken)) this.#resumeToken = undefined;
      else this.#show(line);
      return;
    }
    const command = parse(line, (name) => HANDLED.has(name.toLowerCase()));
    if (!command) return this.#show(line);
    this.commands.push(command);
    if (command.name === "add-mask") addMask(this.#masks, command.message);
    if (command.name === "stop-commands") this.#resumeToken = command.message;
    if (SHOWN.includes(command.name)) this.#show(`##[${command.name}]${command.message}`);
  }
}

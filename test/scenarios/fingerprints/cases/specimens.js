// Generated configurations. A text passes through some carriers, each adding a word, into something that is applied.
import fc from "fast-check";
import { block, command, local, provider, server, value } from "./layers.js";

const join = (...expressions) => `"${expressions.map((it) => `\${${it}}`).join("")}"`;
const call = (id, ...lines) => block(`module "@${id}"`, `source = "./@${id}"`, ...lines);
const child = (id, text) => ({ [`${id}/main.tf`]: block('variable "text"') + text });
const passing = (id, word) => child(id, block('output "text"', `value = "\${var.text}${word}"`));

/** Each gives the expression for `text` and `word` together, and the files that it needs. */
const CARRIERS = {
  local: (id, text, word) => [`local.@${id}`, { [id]: local(id, join(text, `"${word}"`)) }],
  variable: (id, text, word) => [join(text, `var.@${id}`), { [id]: block(`variable "@${id}"`, `default = "${word}"`) }],
  tfvars: (id, text, word) => [
    join(text, `var.@${id}`),
    { [id]: block(`variable "@${id}"`), [`${id}.auto.tfvars`]: `@${id} = "${word}"\n` },
  ],
  override: (id, text, word) => [
    join(text, `local.@${id}`),
    { [id]: local(id, '"overridden"'), [`${id}_override`]: local(id, `"${word}"`) },
  ],
  json: (id, text, word) => [
    `local.@${id}_json`,
    {
      [id]: local(id, text),
      [`${id}.tf.json`]: JSON.stringify({ locals: { [`@${id}_json`]: `\${local.@${id}}${word}` } }),
    },
  ],
  heredoc: (id, text, word) => [
    `chomp(local.@${id})`,
    { [id]: local(id, `<<-END\n    \${${text}}%{ if true }${word}%{ endif }\n  END`) },
  ],
  condition: (id, text, word) => [
    `(!local.@${id}.off && 1 < 1 + local.@${id}.one ? ${join(text, `local.@${id}.word`)} : "")`,
    { [id]: local(id, `{ off = false, one = 1, word = "${word}" }`) },
  ],
  loop: (id, text, word) => [
    `join("", [for part in local.@${id} : part.text])`,
    { [id]: local(id, `[{ text = ${text} }, { text = "${word}" }]`) },
  ],
  file: (id, text, word) => [join(text, `file("\${path.module}/@${id}.txt")`), { [`${id}.txt`]: word }],
  template: (id, text, word) => [
    `templatefile("@${id}.tpl", { text = ${text} })`,
    { [`${id}.tpl`]: `\${text}${word}` },
  ],
  resource: (id, text, word) => [`terraform_data.@${id}.output`, { [id]: value(id, join(text, `"${word}"`)) }],
  counted: (id, text, word) => [
    `join("", terraform_data.@${id}[*].output)`,
    { [id]: value(id, `[${text}, "${word}"][count.index]`, "count = 2") },
  ],
  keyed: (id, text, word) => [
    join(`terraform_data.@${id}["a"].output`, `terraform_data.@${id}["b"].output`),
    { [id]: value(id, "each.value", `for_each = { a = ${text}, b = "${word}" }`) },
  ],
  data: (id, text, word) => [
    `data.cloud_lookup.@${id}.value`,
    { [id]: block(`data "cloud_lookup" "@${id}"`, `key = ${join(text, `"${word}"`)}`) },
  ],
  module: (id, text, word) => [`module.@${id}.text`, { [id]: call(id, `text = ${text}`), ...passing(id, word) }],
  modules: (id, text, word) => [
    `module.@${id}["a"].text`,
    { [id]: call(id, `for_each = { a = ${join(text, `"${word}"`)} }`, "text = each.value"), ...passing(id, "") },
  ],
};

const SINKS = {
  argument: (text) => ({ sink: server("sink", `tags = { text = ${text} }`) }),
  set: (text) => ({ sink: server("sink", `ports = ["22", ${text}]`) }),
  "write-only": (text) => ({ sink: server("sink", `password = ${text}`) }),
  provisioner: (text) => ({ sink: value("sink", undefined, command(`echo '\${${text}}' > @result`)) }),
  output: (text) => ({ sink: block('output "@result"', `value = ${text}`) }),
  provider: (text) => ({ sink: provider(text, 'alias = "@far"') + server("sink", "provider = cloud.@far") }),
  "passed provider": (text) => ({
    sink: provider(text, 'alias = "@far"') + call("sink", 'text = ""', "providers = { cloud = cloud.@far }"),
    ...child("sink", "terraform {\n  required_providers {\n    cloud = {}\n  }\n}\n" + server("sink")),
  }),
  "module input": (text) => ({
    sink: call("sink", "count = 1", `text = ${text}`),
    ...child("sink", server("sink", "tags = { text = var.text }")),
  }),
};

/** Some pairs of these differ only in what would be layout or a comment outside a string. */
const word = fc.constantFrom("a", "b", "a b", "a  b", "a,b", "a#b", "a#c", "a/*b*/", "a//b");
const carriers = fc.array(fc.record({ kind: fc.constantFrom(...Object.keys(CARRIERS)), word }), {
  minLength: 1,
  maxLength: 2,
});

/** `applied` carriers exist before the plan. `planned` ones are part of it, and carry an unknown id too. */
export const specimen = fc.record({
  applied: carriers,
  planned: carriers,
  sink: fc.constantFrom(...Object.keys(SINKS)),
  edit: fc.option(fc.record({ at: fc.nat(3), word }), { freq: 5 }),
});

/** The layers `base` and `change`. Editing changes the word of one carrier, if any, and adds comments. */
export function layersOf({ applied, planned, sink, edit }, isEdited) {
  const layers = { base: {}, change: { seed: server("seed") } };
  const all = [...applied, ...planned];
  let text = '"start"';
  for (const [index, { kind, word }] of all.entries()) {
    const isTarget = isEdited && edit && edit.at % all.length === index;
    if (index === applied.length) text = join("cloud_server.@seed.etag", text);
    const [next, files] = CARRIERS[kind](`c${index}`, text, isTarget ? edit.word : word);
    Object.assign(index < applied.length ? layers.base : layers.change, files);
    text = next;
  }
  Object.assign(layers.change, SINKS[sink](isEdited ? text.replace(/\(/, "( /* unchanged */ ") : text));
  if (isEdited) layers.change.sink = `# Edited.\n\n${layers.change.sink}`;
  return layers;
}

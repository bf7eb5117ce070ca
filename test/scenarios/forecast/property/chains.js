// Random chains and diamonds of stacks, none of which reads another chain.
import { origins, output, outputs, resource, SUPPORT, use } from "./blocks.js";
import { during } from "./edits.js";
import { readDependency, readState } from "./reads.js";

/** For each stack, the places of those that it reads. */
const PAIR = [[], [0]];
const LINE = [[], [0], [1]];
const DIAMOND = [[], [0], [0], [1, 2]];
const FORK = [[], [], [0, 1]];
const TRIANGLE = [[], [0], [0, 1]];

/** How a value from outside the repository is used. It changes after the approval, so the forecast does not hold. */
const SURPRISES = [
  (outside) => `triggers_replace = ${outside}`,
  (outside, id) => `input = { id = ${id}, outside = ${outside} }`,
  (outside, id) => `input = toset([${id}, ${outside}])`,
  (outside, id) => `input = ${id}\n  triggers_replace = ${outside}`,
];

/** A chain is `{ stacks, files, twist }`, and its stacks are in the order of applying. Its files hold both versions. */
export function chains(dice, world) {
  const plans = [
    ...[DIAMOND, TRIANGLE, dice.pick([LINE, FORK])].map((shape) => ({ shape })),
    { shape: dice.pick([LINE, TRIANGLE]), isUnits: true },
    { shape: PAIR, twist: "blind" },
    ...SURPRISES.map((surprise) => ({ shape: PAIR, twist: "surprise", surprise })),
  ];
  return plans.map((plan, index) => chain(dice.for(index), world, `c${index}`, plan));
}

function chain(dice, world, name, plan) {
  const stacks = [];
  for (const [index, places] of plan.shape.entries()) {
    const upstreams = places.map((place) => stacks[place]);
    const isNew = !plan.twist && dice.chance(0.15);
    stacks.push(stack(dice, world, { ...plan, name: name + "abcd"[index], upstreams, isNew, isSecond: index === 1 }));
  }
  return { stacks, twist: plan.twist, files: Object.assign({}, ...stacks.map(({ files }) => files)) };
}

function stack(dice, world, { name, upstreams, isNew, isUnits, isSecond, twist, surprise }) {
  const addressOf = (state) => world.stateBackend.address(state);
  const isEdited = upstreams.length === 0 || dice.chance(0.3);
  const reads = upstreams.map((each) => (isUnits ? readDependency(dice, each) : readState(dice, each, addressOf)));
  const values = reads.flatMap((read) => read.values);
  const own = origins(isEdited);
  const uses = [...values, ...values].map((value, index) => use(dice, `use_${index}`, value));
  const texts = [own, ...uses].flatMap((each) => each.texts);
  const given = [{ ...own.texts[0], name: "id" }, ...(surprise ? [] : outputs(dice, texts, { isEdited, isNew }))];

  const id = values[0]?.code;
  const twists = {
    blind: () => resource("blind", `for_each = toset([${id}])`),
    surprise: () => readOutside(addressOf("outside")) + resource("surprise", surprise(OUTSIDE, id)),
  };
  const main = [
    world.backend(name),
    `variable "stack" {\n  default = "${name}"\n}\n`,
    ...[...reads, own, ...uses].map(({ code }) => code),
    ...given.map((each) => during(each.life, output(each.name, each))),
    twist && isSecond ? twists[twist]() : "",
  ].join("");

  const joined = (part) => reads.map((read) => read[part]).join("");
  const files = Object.assign(
    { ...SUPPORT, "main.tf": main },
    ...reads.map((read) => read.files),
    isUnits && { "terragrunt.hcl": `${joined("dependency")}inputs = {\n${joined("inputs")}}\n` },
  );
  const placed = Object.entries(files).map(([path, text]) => [`${name}/${path}`, during(isNew && "added", text)]);
  return { name, isNew, isUnit: !!isUnits, outputs: given, files: Object.fromEntries(placed) };
}

const OUTSIDE = "data.terraform_remote_state.outside.outputs.value";

const readOutside = (address) => `data "terraform_remote_state" "outside" {
  backend = "http"
  config  = { address = "${address}" }
}
`;

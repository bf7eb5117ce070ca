// A process that plays the histories that `simulate` sends it.
import { historyOf, play } from "./history.js";
import { loadProduct } from "./product.js";
import { OUT_OF_REACH, Reached } from "./reached.js";
import { shrink } from "./shrink.js";

const [bundle, source] = process.argv.slice(2);
const product = await loadProduct(bundle, source);

process.on("message", async ({ seed, shrinks }) => {
  const [history, reached] = [historyOf(seed), new Reached()];
  const played = await play(product, reached, history).catch((cause) => {
    throw new Error(`The simulator failed in the history ${seed}.`, { cause });
  });
  const { violation, story } = shrinks && played.violation ? await shrink(product, history, played) : played;
  process.send({ seed, reached, violation, story });
});

const kindsOf = ({ options, shape }) => options?.flatMap(kindsOf) ?? [...shape.kind.values];
process.send({
  changes: kindsOf(product.Change),
  commands: Object.keys(product.COMMANDS),
  refusals: kindsOf(product.Refusal).filter((kind) => !(kind in OUT_OF_REACH)),
  results: Object.keys(product.RESULTS),
});

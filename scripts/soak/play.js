// The half of `npm run soak` that runs on loopback. Its argument is the options, as JSON.
import { soak } from "./soak.js";

const { mode, ...options } = JSON.parse(process.argv[2]);
const { Cast } = await import(`./casts/${mode}.js`);
const { findings, score } = await soak(Cast, options, console.log);

for (const { kind, what } of findings) console.log(`${kind}: ${what}`);
console.log(JSON.stringify(score));
process.exitCode = findings.length > 0 ? 1 : 0;

// `planlock render` on a plan of 5,000 resources and on one of 50,000.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run, sideBySide, timed, writeFiles } from "./measure.js";

const REPORT_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

const code = (size) => `resource "terraform_data" "server_NUMBER" {
  input = {
    name = "server-NUMBER"
    size = "${size}"
    tags = { team = "payments", environment = "prod" }
  }
}
`;

/** A real plan that updates one resource. The engine would take minutes over 50,000. */
async function specimen(tofu, dir) {
  writeFiles(dir, { "main.tf": code("small") });
  await run(tofu, ["apply", "-auto-approve"], dir);
  writeFiles(dir, { "main.tf": code("large") });
  await run(tofu, ["plan", "-out=plan"], dir);
  return JSON.parse((await run(tofu, ["show", "-json", "plan"], dir)).stdout);
}

/** The JSON of `value`, in pieces, with each list of resources `count` long. */
function* multiplied(value, count, key) {
  if (key === "resources" || key === "resource_changes") {
    const text = JSON.stringify(value[0]);
    for (let start = 0; start < count; start += 1000) {
      const copies = Array.from({ length: 1000 }, (_, index) => text.replaceAll("NUMBER", start + index));
      yield `${start === 0 ? "[" : ","}${copies}`;
    }
    yield "]";
  } else if (value?.constructor === Object && Object.keys(value).length > 0) {
    for (const [index, name] of Object.keys(value).entries()) {
      yield `${index === 0 ? "{" : ","}${JSON.stringify(name)}:`;
      yield* multiplied(value[name], count, name);
    }
    yield "}";
  } else yield JSON.stringify(value);
}

export async function prepare({ tools, dir, planlock }) {
  const plan = await specimen(tools.tofu, join(dir, "specimen"));
  const fileOf = (count) => join(dir, `plan-${count}.json`);
  for (const count of [5000, 50_000]) await writeFile(fileOf(count), multiplied(plan, count));

  async function render(count) {
    const args = ["--import", REPORT_PEAK, planlock, "render", fileOf(count)];
    const { stdout, stderr, seconds } = await timed(() => run(process.execPath, args, dir));
    assert.match(stdout.replaceAll(",", ""), new RegExp(`\\b${count} to update`));
    return { seconds, peak: Number(stderr) / 1024 };
  }

  return async (round) => {
    const [small, large] = await sideBySide(
      round,
      () => render(5000),
      () => render(50_000),
    );
    return {
      renderGrowth: large.seconds / small.seconds,
      renderPeakMiB: large.peak,
      renderSeconds: small.seconds,
      renderLargeSeconds: large.seconds,
    };
  };
}

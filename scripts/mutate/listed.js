// Tries the mutants that `targets.js` lists, each by an edit and a run of the test that must notice it.
import { CannotJudge } from "./copy.js";

const argsOf = ({ test, title }) => (title ? [test, `--testNamePattern=${title}`] : [test]);

/** Returns a listed mutant with its line, and with the text that it gives its file. */
export function aim(listed, source) {
  const { file, code, becomes } = listed;
  const parts = source.split(code);
  if (parts.length !== 2)
    throw new CannotJudge(`${file} has \`${code}\` ${parts.length - 1} times. Aim it again in targets.js.`);
  return { ...listed, id: `${file}:${code}`, line: parts[0].split("\n").length, text: parts.join(becomes) };
}

export async function provePassing(copy, mutants) {
  for (const args of new Map(mutants.map(argsOf).map((each) => [each.join(), each])).values()) await copy.pass(args);
}

/** Returns the ids of the mutants that fail their test. */
export async function kill(copy, mutants) {
  const killed = [];
  for (const mutant of mutants) {
    const report = await copy.edited({ [mutant.file]: mutant.text }, () => copy.test(argsOf(mutant)));
    if (report.numRuntimeErrorTestSuites > 0)
      throw new CannotJudge(`${report.output}\nThe test does not load with \`${mutant.becomes}\` in ${mutant.file}.`);
    if (report.numFailedTests > 0) killed.push(mutant.id);
  }
  return killed;
}

const describe = ({ code, becomes, within }) => `${within ? `in ${within}, ` : ""}\`${code}\` becomes \`${becomes}\``;

const isFor = (excuse, mutant) => ["file", "within", "code", "becomes"].every((key) => excuse[key] === mutant[key]);

/** Returns a line for each survivor and for each excuse that fits no survivor, the counts, and whether all is well. */
export function verdictOf(mutants, killed, excuses) {
  const unused = new Set(excuses);
  const files = {};
  const score = { mutants: 0, killed: 0, equivalent: 0, survived: 0 };
  const lines = [];
  for (const mutant of mutants) {
    const isExcused = () => unused.delete([...unused].find((excuse) => isFor(excuse, mutant)));
    const fate = killed.has(mutant.id) ? "killed" : isExcused() ? "equivalent" : "survived";
    if (fate === "survived") lines.push(`${mutant.file}:${mutant.line} survives: ${describe(mutant)}`);
    files[mutant.file] ??= { mutants: 0, killed: 0, equivalent: 0, survived: 0 };
    for (const counts of [score, files[mutant.file]]) for (const key of ["mutants", fate]) counts[key] += 1;
  }
  for (const excuse of unused)
    lines.push(`${excuse.file} has no such survivor, so take it out of equivalent.js: ${describe(excuse)}`);
  return { lines, score: { ...score, staleExcuses: unused.size, files }, passes: lines.length === 0 };
}

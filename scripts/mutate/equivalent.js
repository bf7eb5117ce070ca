// Mutants that no test can kill, since they change nothing that the product does.
// Each row has the function, the code, what the code becomes, and the reason. It excuses one mutant.

// prettier-ignore
const BY_FILE = {
};

export const EQUIVALENT = Object.entries(BY_FILE).flatMap(([file, rows]) =>
  rows.map(([within, code, becomes, why]) => ({ file: `src/core/domain/${file}`, within, code, becomes, why })),
);

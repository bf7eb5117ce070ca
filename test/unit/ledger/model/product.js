// All of the product that the model judges. A mutant is this file, bundled with one line of the source changed.
export { decide } from "../../../../src/core/domain/ledger/decide.js";
export { emptyLedger } from "../../../../src/core/domain/ledger/state.js";
export { lineFor, mayMergeMember } from "../../../../src/core/domain/ledger/trains.js";
export { viewOf } from "../../../../src/core/domain/ledger/view.js";
export { explain } from "../../../../src/core/domain/render/refusals.js";
export { explainVerdict } from "../../../../src/core/domain/render/verdict.js";
export { gateStateOf, verdictOf } from "../../../../src/core/domain/rules/gate.js";
export { renderAdvice } from "../../../../src/core/domain/text/advice.js";
export { sentence } from "../../../../src/core/domain/text/prose.js";

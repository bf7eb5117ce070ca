import { expect } from "@jest/globals";
import { parseLedger, serialiseLedger } from "../../../../src/core/domain/ledger/format.js";

const EVERY = 4;

const check = (ledger) => expect(parseLedger(serialiseLedger(ledger))).toEqual(ledger);

/** The next run must read the ledger that this one wrote. Checking every step would be slow. */
export class RoundTrip {
  static promise = "Stored without loss";

  watch(_, { after }) {
    if (after.sequence % EVERY === 0) check(after);
  }

  finish({ ledger }) {
    check(ledger);
  }
}

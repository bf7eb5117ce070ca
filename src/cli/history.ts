import { parseArgs } from "node:util";
import { stringify } from "csv-stringify/sync";
import { chooseRows, historyOf } from "../core/domain/ledger/history.js";
import { resourceOf } from "../core/domain/plan/inventory.js";
import { COLUMNS, describeRow, rowAsCells, rowAsData } from "../core/domain/render/history.js";
import { quote } from "../core/domain/text/quoting.js";
import { UserError } from "../core/domain/user-error.js";
import { readEntries, stacksNamed, timeOf } from "./audit-trail.js";

const OPTIONS = {
  address: { type: "string", multiple: true },
  since: { type: "string" },
  until: { type: "string" },
  json: { type: "boolean" },
  csv: { type: "boolean" },
} as const;

export async function history(args: string[]): Promise<number> {
  const { values, positionals: words } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [addresses, since, until] = [
    values.address?.map(checkedAddress),
    timeOf("since", values.since),
    timeOf("until", values.until),
  ];
  if (values.json && values.csv) throw new UserError("`--json` and `--csv` are two formats.", "Give one.");

  if ((since ?? -Infinity) > (until ?? Infinity))
    throw new UserError("`--since` is later than `--until`.", "Swap them.");

  const entries = await readEntries();
  const stacks = words.length > 0 ? await stacksNamed(words, entries) : undefined;
  const all = chooseRows(historyOf(entries), { stacks, since, until });
  const rows = chooseRows(all, { addresses });

  // An empty list must not pass for a complete one.
  const [first] = entries;
  if (first?.event === "rebuilt" && (since ?? -Infinity) < Date.parse(first.at))
    process.stderr.write(`The ledger was lost, and rebuilt at ${first.at}. Nothing earlier is listed.\n`);
  const unlisted = addresses === undefined ? 0 : all.filter(({ changes }) => !changes).length;
  if (unlisted > 0)
    process.stderr.write(`Left out, since an earlier version recorded no addresses: ${unlisted} of the applies.\n`);

  if (values.json) process.stdout.write(`${JSON.stringify(rows.map(rowAsData))}\n`);
  else if (values.csv)
    process.stdout.write(stringify(rows.map(rowAsCells), { columns: COLUMNS, header: true, escape_formulas: true }));
  else process.stdout.write(rows.map(describeRow).join("") || "Nothing is recorded for that.\n");
  return 0;
}

/** What can be no address would match nothing, which reads as if nobody had changed it. */
function checkedAddress(given: string): string {
  const address = given.trim();
  if (/^[\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*$/u.test(resourceOf(address))) return address;
  throw new UserError(
    `${quote(given)} is no address.`,
    `Give one without wildcards, such as \`module.db\`, and keep a key's quotes from the shell: \`'aws_instance.web["a"]'\`.`,
  );
}

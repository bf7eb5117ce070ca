// Judges the assumptions in order, and keeps their table in the job summary.
import { writeFileSync } from "node:fs";
import { OUT_OF_REACH } from "./out-of-reach.js";

const cell = (text) => text.replace(/\s+/g, " ").replaceAll("|", "\\|").replaceAll("<", "&lt;").trim().slice(0, 600);

const untested = (claim, why) => ({ claim, verdict: "untested", why });

export const unreached = (assumptions, why) => assumptions.map(({ claim }) => untested(claim, why));

export function writeTable(played) {
  const beyond = Object.entries(OUT_OF_REACH).flatMap(([need, claims]) =>
    claims.map((claim) => untested(claim, `It needs ${need}.`)),
  );
  const rows = [...played, ...beyond];
  const count = (verdict) => `${rows.filter((row) => row.verdict === verdict).length} ${verdict}`;
  const lines = [
    `## Live check: ${["confirmed", "refuted", "untested"].map(count).join(", ")}\n`,
    "| Row | Assumption | Verdict | What was seen, or why not |",
    "| --: | --- | --- | --- |",
    ...rows.map(({ claim, verdict, why }, index) => {
      const shown = verdict === "refuted" ? "**refuted**" : verdict;
      return `| ${index + 1} | ${claim} | ${shown} | ${cell(why)} |`;
    }),
  ];
  writeFileSync(process.env.GITHUB_STEP_SUMMARY, `${lines.join("\n")}\n`);
}

async function judge({ claim, check }, story) {
  try {
    const [holds, why] = await check(story);
    return { claim, verdict: holds ? "confirmed" : "refuted", why };
  } catch (error) {
    return untested(claim, error.message);
  }
}

/** Returns the rows. The table is written before each, so that a cancelled run leaves one too. */
export async function play(assumptions, story) {
  const rows = unreached(assumptions, "The run ended before this.");
  for (const [index, assumption] of assumptions.entries()) {
    writeTable(rows);
    const needed = assumption.after ? assumptions.findIndex(({ id }) => id === assumption.after) : undefined;
    const isBlocked = needed !== undefined && rows[needed].verdict !== "confirmed";
    rows[index] = isBlocked
      ? untested(assumption.claim, `It needs row ${needed + 1}.`)
      : await judge(assumption, story);
    const { verdict, claim, why } = rows[index];
    const level = isBlocked || verdict === "confirmed" ? "" : "::error::";
    console.log(`${level}Row ${index + 1} is ${verdict}: ${claim}. ${cell(why)}`);
  }
  writeTable(rows);
  return rows;
}

// Draws a comment or an issue with GitHub's Markdown styles.
// It needs Chromium: `chromium` on PATH, or the program that CHROMIUM names.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Marked } from "marked";
import alerts from "marked-alert";

const WIDTH = 880;
const DIFF_COLOURS = [
  [/^-/, "color: #82071e; background: #ffebe9"],
  [/^\+/, "color: #116329; background: #dafbe1"],
  [/^!/, "color: #953800; background: #ffd8b5"],
];

function highlight(html) {
  const paint = (line) => {
    const [, style] = DIFF_COLOURS.find(([start]) => start.test(line)) ?? [];
    return style ? `<span style="${style}">${line}</span>` : line;
  };
  return html.replace(/(?<=<code class="language-diff">)[^<]*/g, (diff) => diff.split("\n").map(paint).join("\n"));
}

function pageOf(comment) {
  const styles = createRequire(import.meta.url).resolve("github-markdown-css/github-markdown-light.css");
  const body = highlight(new Marked(alerts()).parse(comment)).replace("<details>", "<details open>");
  return `<!doctype html><meta charset="utf-8">
    <style>
      ${readFileSync(styles, "utf8")}
      body { margin: 0; padding: 8px; }
      body .markdown-body { font-size: 14px; border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }
      header { padding: 8px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0; }
      main { padding: 0 16px; }
    </style>
    <div class="markdown-body"><header><b>github-actions</b> commented</header><main>${body}</main></div>
    <script>document.title = document.body.offsetHeight</script>`;
}

function chromium(folder, ...args) {
  const flags = [
    ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars"],
    ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    // Chromium does not start as root without it.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `--user-data-dir=${join(folder, "profile")}`,
  ];
  const page = pathToFileURL(join(folder, "comment.html")).href;
  return execFileSync(process.env.CHROMIUM ?? "chromium", [...flags, ...args, page], {
    encoding: "utf8",
    stdio: "pipe",
  });
}

export function draw(comment, picture) {
  const folder = mkdtempSync(join(tmpdir(), "planlock-picture-"));
  try {
    writeFileSync(join(folder, "comment.html"), pageOf(comment));
    const [, height] = /<title>(\d+)/.exec(chromium(folder, `--window-size=${WIDTH},1000`, "--dump-dom"));
    chromium(folder, `--window-size=${WIDTH},${height}`, "--force-device-scale-factor=2", `--screenshot=${picture}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

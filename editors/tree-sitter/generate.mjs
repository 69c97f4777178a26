// Writes the parser, and the highlights of Helix and Zed from those of Neovim. With `--check`, it fails if any changed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

process.chdir(import.meta.dirname);

/** For each copy, the captures that have other names there. */
const COPIES = {
  "../helix/queries/pol/highlights.scm": {
    boolean: "constant.builtin.boolean",
    "function.call": "function",
    "keyword.conditional": "keyword.control.conditional",
    "keyword.import": "keyword.control.import",
    "keyword.repeat": "keyword.control.repeat",
    number: "constant.numeric",
    "string.escape": "constant.character.escape",
    "variable.member": "variable.other.member",
  },
  "../zed/languages/pol/highlights.scm": {
    "function.macro": "function.special",
    "variable.builtin": "variable.special",
    "variable.member": "property",
  },
};

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const before = ["src/parser.c", ...Object.keys(COPIES)].map((path) => ({ path, text: read(path) }));

execFileSync("tree-sitter", ["generate"], { stdio: "inherit" });
const highlights = read("../vim/queries/pol/highlights.scm").replace(/^;.*/, "; Made by tree-sitter/generate.mjs.");
for (const [path, names] of Object.entries(COPIES)) {
  const renamed = highlights.replace(/(?<=@)[a-z.]+/g, (name) => names[name] ?? name);
  writeFileSync(path, renamed);
}

if (process.argv.includes("--check")) {
  const stale = before.filter(({ path, text }) => read(path) !== text).map(({ path }) => path);
  assert.deepEqual(stale, [], "stale; run `node editors/tree-sitter/generate.mjs` and commit the result");
}

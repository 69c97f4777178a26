// Holds the generated grammar to the pest grammar, to the repository's scenarios and to the editors' queries.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";

const root = resolve(import.meta.dirname, "../../..");
const scratch = mkdtempSync(join(tmpdir(), "pol-"));
after(() => rmSync(scratch, { recursive: true }));

const read = (path) => readFileSync(join(root, path), "utf8");
const captured = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const sorted = (words) => [...new Set(words)].sort();
const tracked = (pattern) =>
  execFileSync("git", ["ls-files", "-z", pattern], { cwd: root, encoding: "utf8" }).split("\0").slice(0, -1);
const treeSitter = (...args) => spawnSync("tree-sitter", args, { cwd: join(root, "editors/tree-sitter") });

function saved(name, text) {
  const path = join(scratch, `${name.replaceAll("/", "-")}.pol`);
  writeFileSync(path, text);
  return path;
}

/** A line for each file that has an error node or a missing one. */
function faults(paths) {
  const { status, stdout, stderr } = treeSitter("parse", "--quiet", ...paths);
  const lines = String(stdout).split("\n").slice(0, -1);
  assert.equal(status, lines.length ? 1 : 0, String(stderr));
  return lines;
}

const pest = read("grammar/pol.pest");
const grammar = JSON.parse(read("editors/tree-sitter/src/grammar.json"));
const strings = (rule) => (rule.type === "STRING" ? [rule.value] : Object.values(rule).filter(isNode).flatMap(strings));
const isNode = (value) => typeof value === "object";
const tokens = sorted(strings(grammar.rules));
const keywords = tokens.filter((token) => /^[a-z]+$/.test(token));

test("a fault is noticed", () => {
  const broken = ["drop drop", "missing on\nx", "when a {", "drop when a b"];
  assert.equal(faults(broken.map((text, index) => saved(`broken-${index}`, text))).length, broken.length);
});

test("every scenario parses", (context) => {
  // The TextMate grammar's test is broken on purpose.
  const files = tracked("*.pol").filter((path) => path !== "editors/vscode/tests/corners.pol");
  assert(files.length > 50);
  assert.deepEqual(faults(files.map((path) => join(root, path))), []);
  context.diagnostic(`${files.length} files`);
});

test("every block of the manual parses", (context) => {
  const blocks = tracked("*.md").flatMap((page) =>
    captured(read(page), /^ *```pol\n(.*?)^ *```$/gms).map((block, index) => saved(`${page}-${index + 1}`, block)),
  );
  assert(blocks.length > 200);
  assert.deepEqual(faults(blocks), []);
  context.diagnostic(`${blocks.length} blocks`);
});

test("the keywords are pest's", () => {
  assert.deepEqual(keywords, sorted(captured(pest, /@\{ "([a-z]+)" ~ !word_char/g)));
});

test("the reserved words are pest's", () => {
  const [rule] = captured(pest, /^reserved +=(.*?)^}/gms);
  assert.deepEqual(sorted(strings(grammar.reserved)), sorted(captured(rule, /"(\w+)"/g)));
});

test("the operators and brackets are pest's", () => {
  const partsOfTokens = ['"', "$", "%", ".", ";", "@", "T"];
  const signs = tokens.filter((token) => !keywords.includes(token) && !partsOfTokens.includes(token));
  const punctuation = pest.slice(pest.indexOf("// Punctuation"));
  assert.deepEqual(signs, sorted(captured(punctuation, /@\{ "(\W+?)"/g)));
});

test("the units of durations are pest's", () => {
  const [rule] = captured(pest, /^duration +=(.*)/gm);
  assert.equal(grammar.rules.duration.content.members.at(-1).value, captured(rule, /"(\w+)"/g).join("|"));
});

test("the words that continue a line are pest's", () => {
  const [rule] = captured(pest, /^continuing +=(.*)/gm);
  const [list] = captured(read("editors/tree-sitter/src/scanner.c"), /CONTINUING\[\] =(.*)/g);
  assert.deepEqual(sorted(captured(list, /"(\w+)"/g)), sorted(captured(rule, /"(\w+)"/g)));
});

test("a keyword that is not reserved can be any name", () => {
  const uses = (word) => `
    ${word}: missing on ${word}, ${word} when ${word}(${word}: ${word}) > 1 for ${word} rows
    one of { ${word} => ${word}: drop; ${word}: drop; ${word}(1) => ${word}(1); ${word} on x }
    ${word}(1) on x; ${word} when x
    def ${word} { ${word} on x }
    schema { ${word}: int }; time ${word}; key ${word}; id ${word}
    prepare ${word} { ${word}: fill ${word} on ${word} }`;
  const free = keywords.filter((word) => !strings(grammar.reserved).includes(word));
  assert.deepEqual(faults(free.map((word) => saved(`word-${word}`, uses(word)))), []);
});

test("each keyword has a colour", () => {
  const coloured = captured(read("editors/vim/queries/pol/highlights.scm"), /["(]([a-z]+)[")]/g);
  const plain = keywords.filter((word) => !coloured.includes(word));
  assert.deepEqual(plain, ["false", "true"], "these two are a `boolean`");
});

test("each query fits the grammar, and finds something", () => {
  const queries = tracked("editors/*.scm");
  assert(queries.length >= 9);
  for (const path of queries) {
    const { stdout, stderr } = treeSitter("query", join(root, path), join(root, "src/compiler/syntax/tests/tour.pol"));
    assert.match(String(stdout), /capture:/, `${path}: ${stderr}`);
  }
});

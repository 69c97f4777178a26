// Copies the examples and libraries to dist/examples as grammar tests. Under each line go the scopes that its words
// must have, going by the semantic tokens of `pol lsp`, so that the grammar is held to the compiler.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const PLAIN = "source.pol - keyword.other.pol support.function.pol support.function.error.pol entity.name.tag.pol";
const SCOPES = {
  keyword: "keyword.other.pol",
  "label declaration": "entity.name.tag.pol",
  "macro declaration": "entity.name.function.pol",
  "macro defaultLibrary": "support.function.error.pol",
  "function defaultLibrary": "support.function.pol",
  parameter: "variable.parameter.pol",
  property: PLAIN,
  type: "storage.type.pol",
  variable: "variable.other.pol",
  "variable defaultLibrary": "variable.language.pol",
};

const paths = ["../../examples", "../../examples/thesis", "../../src/compiler/std"].flatMap((folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".pol") ? `${folder}/${name}` : [])),
);
const texts = paths.map((path) => readFileSync(path, "utf8"));
const conversation = [
  { id: "start", method: "initialize", params: { capabilities: {} } },
  ...texts.flatMap((text, id) => {
    const textDocument = { uri: `untitled:${id}`, languageId: "pol", version: 1, text };
    return [
      { method: "textDocument/didOpen", params: { textDocument } },
      { id, method: "textDocument/semanticTokens/full", params: { textDocument } },
    ];
  }),
  { id: "end", method: "shutdown" },
  { method: "exit" },
];
const frame = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const input = conversation.map((message) => frame(JSON.stringify({ jsonrpc: "2.0", ...message }))).join("");
const bodies = execFileSync("pol", ["lsp"], { input, encoding: "utf8" }).split(/Content-Length: \d+\r\n\r\n/);
const answers = bodies.slice(1).map((body) => JSON.parse(body));
const result = (id) => answers.find((answer) => answer.id === id).result;
const { tokenTypes, tokenModifiers } = result("start").capabilities.semanticTokensProvider.legend;

rmSync("dist/examples", { recursive: true, force: true });
mkdirSync("dist/examples", { recursive: true });
let count = 0;
for (const [id, text] of texts.entries()) {
  const [lines, { data }] = [text.split("\n"), result(id)];
  for (let at = 0, line = 0, column = 0; at < data.length; at += 5) {
    const [down, right, length, type, modifiers] = data.slice(at, at + 5);
    [line, column] = [line + down, down ? right : column + right];
    const scope = SCOPES[[tokenTypes[type], ...tokenModifiers.filter((_, bit) => modifiers & (1 << bit))].join(" ")];
    if (scope) {
      lines[line] += `\n# <${"~".repeat(column)}${"-".repeat(length)} ${scope}`;
      count += 1;
    }
  }
  writeFileSync(`dist/examples/${id}-${basename(paths[id])}`, ['# SYNTAX TEST "source.pol"', ...lines].join("\n"));
}
assert(count > 10 * texts.length, "the server gave too few tokens");
console.log(`${count} words of ${texts.length} scenarios have a scope to check`);

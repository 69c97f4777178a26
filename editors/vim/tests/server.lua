-- Drives `pol lsp`, found on PATH, from a real Neovim: nvim --clean --headless -l tests/server.lua
vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ":p:h:h"))
vim.cmd("runtime! ftdetect/pol.vim")
vim.lsp.enable("pol")

local PATIENCE = 30000

local function expect(what, wanted, got)
  assert(vim.deep_equal(wanted, got), ("%s: wanted %s, got %s"):format(what, vim.inspect(wanted), vim.inspect(got)))
  print("ok: " .. what)
end

local function await(what, condition)
  assert(vim.wait(PATIENCE, condition, 10), "waited in vain for " .. what)
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local folder = vim.fn.tempname() .. " ü [1]"
vim.fn.mkdir(folder, "p")
vim.fn.writefile({ "site,temp,humidity", "north,17.2,71" }, folder .. "/clean.csv")
local rule = 'gaps:drop   when site=="🌧ü" and tmep>3'
vim.fn.writefile({ "# pol-input: clean.csv", rule }, folder .. "/faults.pol")
vim.cmd.edit(vim.fn.fnameescape(folder .. "/faults.pol"))

await("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local fault = vim.diagnostic.get(0)[1]
expect("the diagnostic marks the word after wide characters", "tmep", lines()[2]:sub(fault.col + 1, fault.end_col))
expect("its message", "there is no column `tmep`\nhelp: did you mean `temp`?", fault.message)

vim.api.nvim_win_set_cursor(0, { 2, fault.col })
vim.lsp.buf.code_action({ apply = true })
await("the quick fix to clear it", function() return #vim.diagnostic.get(0) == 0 end)

vim.lsp.buf.format({ timeout_ms = PATIENCE })
expect("the format", { "# pol-input: clean.csv", 'gaps: drop when site == "🌧ü" and temp > 3' }, lines())

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "noise(1) on hu" })
local client = vim.lsp.get_clients({ name = "pol" })[1]
local place = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 2, character = 14 } }
local items = client:request_sync("textDocument/completion", place, PATIENCE).result
local item = vim.iter(items):find(function(item) return vim.startswith(item.label, "hu") end)
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
expect("the completion", "noise(1) on humidity", lines()[3])

await("semantic tokens", function() return #(vim.lsp.semantic_tokens.get_at_pos(0, 1, 0) or {}) > 0 end)
expect("a semantic token", "label", vim.lsp.semantic_tokens.get_at_pos(0, 1, 0)[1].type)

vim.lsp.inlay_hint.enable()
await("a hint for each rule", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 2 end)
local labels = vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
table.sort(labels)
expect("the hints", { "0 of 1 row", "1 of 1 row" }, labels)

vim.fn.writefile({ "def shake on $c { noise(1) on $c }" }, folder .. "/lib.pol")
vim.api.nvim_buf_set_lines(0, 1, -1, true, { 'import "lib.pol"', "shake on temp" })
vim.api.nvim_win_set_cursor(0, { 3, 0 })
local question
vim.fn.confirm = function(text)
  question = text
  return 1
end
vim.lsp.buf.rename("jolt")
await("the new name", function() return lines()[3] == "jolt on temp" end)
local library = vim.api.nvim_buf_get_lines(vim.fn.bufadd(folder .. "/lib.pol"), 0, -1, true)
expect("the def in the imported file", { "def jolt on $c { noise(1) on $c }" }, library)
expect("the question about draws", true, question:find("`shake_temp.noise_temp`", 1, true) ~= nil)

client:stop()
await("the server to end", function() return vim.lsp.get_client_by_id(client.id) == nil end)

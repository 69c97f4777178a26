-- Checks colours, folds and indents in a real Neovim: nvim --clean --headless -l tests/tree_sitter.lua PARSER.so
local plugin = vim.fn.fnamemodify(arg[0], ":p:h:h")
vim.opt.runtimepath:prepend(plugin)
vim.cmd("runtime! ftdetect/pol.vim")
assert(vim.treesitter.language.add("pol", { path = arg[1] }))

local function expect(what, wanted, got)
  assert(vim.deep_equal(wanted, got), ("%s: wanted %s, got %s"):format(what, vim.inspect(wanted), vim.inspect(got)))
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

--- The line and the byte, both from 1, of the first match.
local function find(pattern)
  vim.fn.cursor(1, 1)
  local line, column = unpack(vim.fn.searchpos(pattern, "c"))
  assert(line > 0, pattern)
  return line, column
end

vim.cmd.edit(vim.fn.fnameescape(plugin .. "/tests/sample.pol"))
vim.treesitter.get_parser():parse()
for capture, patterns in pairs({
  ["comment"] = { "# Every" },
  ["function"] = { "sticky" },
  ["function.call"] = { "hour(", "iqr", [[repair \zsmean]], "knn" },
  ["function.macro"] = { "freeze", "noise", "set(", "delay" },
  ["keyword"] = { "schema", "nulls", "^key", "each", "rows", "expect", "slide", "repair", "from" },
  ["keyword.conditional"] = { "one of", [[one \zsof]] },
  ["label"] = { "größe", "spikes", "tidy" },
  ["number"] = { [[10\zs%]], "T13", "4h" },
  ["string"] = { "std/", "when,x" },
  ["string.escape"] = { [[\\t]] },
  ["type.builtin"] = { [[: \zstime]], "duration" },
  ["variable.builtin"] = { "@progress" },
  ["variable.member"] = { "time:", "PM2", [[key \zsid]], [[and \zshour]], [[on \zsfill]] },
  ["variable.parameter"] = { [[\$rate]], "sigma" },
}) do
  for _, pattern in ipairs(patterns) do
    local line, column = find(pattern)
    local captures = vim.treesitter.get_captures_at_pos(0, line - 1, column - 1)
    expect(pattern, capture, captures[#captures].capture)
  end
end
print("ok: the colours of tree-sitter")

vim.wo.foldmethod = "expr"
local levels = vim.tbl_map(vim.fn.foldlevel, vim.tbl_map(find, { "^key", "^def", "freeze", "größe", "when,x" }))
expect("the folds", { 0, 1, 1, 0, 2 }, levels)
vim.wo.foldmethod = "manual"
print("ok: the folds")

local scenarios = vim.fn.globpath(plugin .. "/../../examples", "*.pol", false, true)
vim.list_extend(scenarios, vim.fn.globpath(plugin .. "/../../src/compiler/std", "*.pol", false, true))
assert(#scenarios > 20)
for _, path in ipairs(scenarios) do
  local formatted = vim.fn.readfile(path)
  vim.cmd("enew! | setfiletype pol")
  vim.api.nvim_buf_set_lines(0, 0, -1, true, formatted)
  -- Rows of data keep their indentation, so only other lines are made wrong.
  local is_data = false
  for number, line in ipairs(formatted) do
    vim.fn.setline(number, (is_data or line == "") and line or " " .. vim.trim(line))
    is_data = is_data ~= (line:find('"""') ~= nil)
  end
  vim.cmd("silent normal! gg=G")
  expect(path, formatted, lines())
end
print("ok: `=` indents as `pol fmt` does")

vim.cmd("enew! | setfiletype pol")
vim.cmd("normal! iwhen a { # why\rone of {\rdrop\r}\rmissing on x\rdelay(1h)\r}\rdrop")
local typed = { "when a { # why", "  one of {", "    drop", "  }", "  missing on x", "  delay(1h)", "}", "drop" }
expect("the indents while typing", typed, lines())
print("ok: the indents while typing\n")

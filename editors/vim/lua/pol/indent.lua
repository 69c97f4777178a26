-- Indents by queries/pol/indents.scm, which Neovim itself does not read.
local M = {}

local KEEP = -1

--- For a text that does not parse, as while a brace is still open.
---@param line integer
---@return integer
local function after_previous(line)
  local previous = vim.fn.prevnonblank(line - 1)
  local opens = vim.fn.getline(previous):gsub('%s*#[^"`]*$', ""):find("[{(%[]%s*$") and 1 or 0
  local closes = vim.fn.getline(line):find("^%s*[})%]]") and 1 or 0
  return math.max(0, vim.fn.indent(previous) + (opens - closes) * vim.fn.shiftwidth())
end

--- One level for each earlier line on which something begins that is still open.
---@param line integer From 1.
---@return integer
function M.of_line(line)
  local root = vim.treesitter.get_parser(0, "pol"):parse()[1]:root()
  local query = vim.treesitter.query.get("pol", "indents")
  local row, column = line - 1, #vim.fn.getline(line):match("^%s*")
  local open, closes = {}, 0
  for id, node in query:iter_captures(root, 0, row, row + 1) do
    local capture, first_row, first_column = query.captures[id], node:start()
    if capture == "indent.auto" and first_row < row then
      return KEEP
    elseif capture == "indent.begin" and first_row < row then
      open[first_row] = true
    elseif capture == "indent.branch" and first_row == row and first_column == column then
      closes = 1
    end
  end
  return root:has_error() and after_previous(line) or (vim.tbl_count(open) - closes) * vim.fn.shiftwidth()
end

return M

-- Once the tree-sitter parser is built, it takes over from syntax/pol.vim, and brings folds and indents.
if not vim.treesitter.language.add("pol") then
  return
end

vim.treesitter.start()
vim.wo[0][0].foldexpr = "v:lua.vim.treesitter.foldexpr()"
vim.bo.indentexpr = "v:lua.require'pol.indent'.of_line(v:lnum)"
vim.bo.indentkeys = "0},0),0],!^F,o,O,0=and ,0=or ,0=on ,0=for ,0=until "

vim.b.undo_ftplugin = (vim.b.undo_ftplugin or "")
  .. " | setlocal foldexpr< indentexpr< indentkeys< | call v:lua.vim.treesitter.stop()"

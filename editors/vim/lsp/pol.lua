-- Neovim reads this on `vim.lsp.enable("pol")`.
---@type vim.lsp.Config
return {
  cmd = { "pol", "lsp" },
  filetypes = { "pol" },
  root_markers = { ".git" },
}

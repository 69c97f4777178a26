autocmd BufNewFile,BufRead *.pol setlocal filetype=pol

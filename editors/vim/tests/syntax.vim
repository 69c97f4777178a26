" Checks the colours of sample.pol, in Vim or Neovim: vim -es -u NONE -S tests/syntax.vim
set nocompatible encoding=utf-8
let s:here = expand('<sfile>:p:h')
let &runtimepath = fnamemodify(s:here, ':h') . ',' . &runtimepath
filetype plugin on
syntax on
execute 'edit' fnameescape(s:here . '/sample.pol')
" A tree-sitter parser, if one has been built, has turned the syntax off.
setlocal syntax=pol
call assert_equal(['pol', '# %s'], [&filetype, &commentstring])

" Each pattern is searched from the top, and the group is that of its first character.
for [s:pattern, s:group] in items({
      \ '# Every': 'polComment', 'import': 'polDeclaration', 'std/': 'polText', 'schema': 'polDeclaration',
      \ 'time:': 'polSchema', ': \zstime': 'polType', 'PM2': 'polColumn', 'nulls': 'polSetting', '\\t': 'polEscape',
      \ '^key': 'polDeclaration', 'key \zsid': '', 'sticky': 'polDefName', '\$rate': 'polVariable',
      \ 'duration': 'polParameterType', 'freeze': 'polFault', 'größe': 'polLabel', 'noise': 'polFault',
      \ 'sigma': 'polArgument', '@progress': 'polContext', 'each': 'polKeyword', 'hour(': 'polFunction',
      \ 'and \zshour': '', '10\zs%': 'polNumber', 'rows': 'polKeyword', 'one of': 'polKeyword', 'drop': 'polFault',
      \ 'T13': 'polTime', 'null)': 'polConstant', 'expect': 'polStep', 'when,x': 'polText', 'delay': 'polFault',
      \ 'prepare': 'polDeclaration', 'window': 'polRecipeWord', 'slide': 'polRecipeWord', 'spikes': 'polStepLabel',
      \ 'detect': 'polRecipeWord', 'iqr': 'polMethod', 'on \zsfill': 'polRecipe', 'repair': 'polRecipeWord',
      \ 'repair \zsmean': 'polMethod', 'from all': 'polRecipeWord', 'knn': 'polMethod',
      \ })
  call cursor(1, 1)
  call assert_notequal(0, search(s:pattern, 'c'), s:pattern)
  call assert_equal(s:group, synIDattr(synID(line('.'), col('.'), 1), 'name'), s:pattern)
endfor

if !empty(v:errors)
  verbose echo join(v:errors, "\n") . "\n"
  cquit
endif
quitall!

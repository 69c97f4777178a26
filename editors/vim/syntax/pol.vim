if exists('b:current_syntax')
  finish
endif

" These lists are generated: `POL_UPDATE=1 cargo test --lib lsp` rewrites them.
let s:constants = 'false|null|pi|true'
let s:context = 'elapsed|elapsed_rows|end|id|progress|row|start|stream|time|value'
let s:declarations = 'def|experiment|id|import|input|key|let|one|order|param|prepare|schema|seed|span|split|stream|test|time|zone'
let s:errors = 'abbreviate|add|affix|amplitude|bit_flip|clip|confuse|cut|cut_line|delay|drift|drop|duplicate|flip|freeze|frequency|hold|local_time|lower|merge|misread|missing|mojibake|noise|offset|omit|out_of_range|outlier|phase|quantize|raw|reformat|relabel|relative_noise|rename|replace|reset|retype|reverse|round|scale|set|shuffle_words|smooth|sparse|spike|stale|strip_accents|swap|swap_day_month|time_warp|transpose_digits|truncate|typo|upper|walk|wrap'
let s:functions = 'abs|blocks|bursts|ceil|chance|clamp|clean|coalesce|col_max|col_mean|col_min|col_quantile|col_std|concat|contains|cos|datetime|day|during|ends_with|exact|exactly|exp|exponential|fired|floor|hour|hours|if|laplace|latest|length|ln|logistic|matches|max|mean|min|minute|mod|month|normal|number|once|pareto|parse_time|pick|pow|prev|pulse|quantiles|ramp|repeats|second|seconds|shared|sigmoid|sin|sqrt|starts_with|std|step|text|uniform|wave|weekday|year'
let s:methods = 'backfill|drop|flatline|forest|half_space_trees|hampel|interpolate|iqr|isolation_forest|jump|knn|locf|lof|mean|sentinel|set|zscore'
let s:recipe = 'buffer|classify|compare|dedupe|detect|fill|forecast|horizon|lags|lookahead|pollute|predict|reorder|repeat|require|upsample|vary|window'
let s:reserved = 'all|and|any|between|each|else|except|for|in|is|not|of|on|or|to|until|when'
let s:settings = 'data|decimal|delimiter|encoding|footer|header|items|nulls'
let s:steps = 'data|expect|seed|set|snapshot'
let s:types = 'bool|column|duration|float|int|number|text|time'

let s:word = '%([_[:lower:][:upper:]]|[^\x00-\x7f])%(\w|[^\x00-\x7f])*'
" A look back has a limit in bytes, which keeps long lines quick.
let s:entry = '%(%(^|[;{])\s*)@80<='
let s:statement = '%(%(^|[;{:]|\=\>|<else)\s*)@80<='

function! s:Match(group, pattern, ...) abort
  execute 'syntax match' a:group '/\v' . a:pattern . '/' join(a:000)
endfunction

syntax case match
syntax sync fromstart

" Of two matches at one place, the later wins.
call s:Match('polOperator', '[-+*\/<>=]|!\=')
call s:Match('polFunction', '<%(' . s:functions . ')\ze\s*\(')
call s:Match('polFault', s:statement . '<%(' . s:errors . ')>')
call s:Match('polDeclaration', s:entry . '<%(' . s:declarations . ')>%(\(|\s+%(on|when)>)@!')
call s:Match('polDeclaration', s:entry . '<order\s+by>%(\s+%(time|arrival)>)?')
call s:Match('polDefName', '%(^\s*def\s+)@80<=' . s:word)
call s:Match('polLabel', '%(^\s*stream\s+)@80<=' . s:word)
call s:Match('polLabel', s:statement . s:word . '\ze\s*:')
call s:Match('polArgument', '<' . s:word . '\ze\s*:', 'contained')
call s:Match('polKeyword', '<%(' . s:reserved . ')>')
call s:Match('polKeyword', '<%(one\ze\s+of|all\s+%(numeric|text))>|<otherwise\ze\s*\{')
call s:Match('polKeyword', '%(%([0-9)]|\$\w+)\s+)@80<=rows>')
call s:Match('polConstant', '<%(' . s:constants . ')>')
call s:Match('polVariable', '\$' . s:word)
call s:Match('polContext', '\@%(' . s:context . ')>')
call s:Match('polColumn', '`%([^`]|``)*`')
call s:Match('polNumber', '<\d[0-9_]*%(\.\d[0-9_]*)?%([eE][+-]?\d+)?%(\%|%(ms|min|[shdw])?>)')
call s:Match('polTime', '<\d\d?:\d\d%(:\d\d%(\.\d+)?)?')
call s:Match('polTime', '<\d{4}-\d\d-\d\d%(T[0-9:.]+%(Z|[+-]\d\d:\d\d)?)?')
call s:Match('polType', '%(:\s*)@80<=<%(' . s:types . ')>', 'contained')
call s:Match('polParameterType', '%(\$\w+\s*:\s*)@80<=<%(' . s:types . ')>', 'contained')
call s:Match('polSetting', s:entry . '<%(' . s:settings . ')>', 'contained')
call s:Match('polStep', s:entry . '<%(' . s:steps . ')>', 'contained')
call s:Match('polRecipeWord', s:statement . '<%(' . s:recipe . ')>', 'contained')
call s:Match('polRecipeWord', '%(%(<on|<from|<except|<predict|<classify|<forecast|,)\s+)@80<!<%(repair|slide|from|with)\ze\s', 'contained')
call s:Match('polMethod', '%(<%(detect|fill|repair|with)\s+%(\[[^]]*)?)@200<=<%(' . s:methods . ')>', 'contained')
call s:Match('polStepLabel', s:entry . s:word . '\ze\s*:', 'contained')
call s:Match('polEscape', '\\["\\nrt]', 'contained')
call s:Match('polComment', '#.*', 'contains=@Spell')

syntax region polText start=/"/ skip=/\\./ end=/"\|$/ contains=polEscape
syntax region polText start=/"""/ end=/"\{3,}/

syntax cluster polValue contains=polOperator,polFunction,polKeyword,polConstant,polVariable,polContext,polColumn
syntax cluster polValue add=polNumber,polTime,polText,polComment,polParentheses
syntax region polParentheses start=/(/ end=/)\|\ze[{};]/ contains=@polValue,polArgument,polParameterType
syntax region polSchema matchgroup=polDeclaration start=/\<schema\ze\s*{/ matchgroup=NONE end=/}/ contains=@polValue,polType
syntax region polInput matchgroup=polDeclaration start=/\<input\ze\s*{/ matchgroup=NONE end=/}/ contains=@polValue,polSetting
syntax region polTest matchgroup=polDeclaration start=/\<test\ze\s*"/ matchgroup=NONE end=/}/ contains=@polValue,polStep
syntax region polRecipe matchgroup=polDeclaration start=/\<\%(prepare\|experiment\)\ze\s\+\%(when\>\)\@!\k\+\s*{/ matchgroup=NONE end=/}/ contains=@polValue,polRecipeWord,polMethod,polStepLabel

highlight default link polArgument Identifier
highlight default link polColumn Identifier
highlight default link polComment Comment
highlight default link polConstant Constant
highlight default link polContext Special
highlight default link polDeclaration Keyword
highlight default link polDefName Function
highlight default link polEscape SpecialChar
highlight default link polFault Macro
highlight default link polFunction Function
highlight default link polKeyword Keyword
highlight default link polLabel Label
highlight default link polMethod Function
highlight default link polNumber Number
highlight default link polOperator Operator
highlight default link polParameterType Type
highlight default link polRecipeWord Keyword
highlight default link polSetting Keyword
highlight default link polStep Keyword
highlight default link polStepLabel Label
highlight default link polText String
highlight default link polTime Number
highlight default link polType Type
highlight default link polVariable Identifier

delfunction s:Match
let b:current_syntax = 'pol'

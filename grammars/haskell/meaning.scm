(variable) @name
(qualified_variable (variable) @member)
(exp_field field: (variable) @label)
(function name: (_) @label (#eq? @label "main"))

(haskell (function) @function)
[(function) (exp_lambda) (exp_let_in) (exp_do) (alt)] @scope

(pat_name (variable) @local.block)
(decls (function name: (variable) @local.hoisted))

(pat_field . (variable) @pinned)
(wildcard) @dynamic

(scalar_variable) @name
(call_expression function_name: (identifier) @member)
(method_invocation function_name: (identifier) @member)
(function_definition name: (_) @member)
; Whatever the parser makes of a string or a pattern, these are its variables.
((function_definition) @template (#set! names "([$]\\w+)"))

(function_definition) @function
[(block) (for_statement_2)] @scope

(variable_declaration (scope) @_scope [(single_var_declaration) (multi_var_declaration)] @local (#eq? @_scope "my")) @outside
(for_statement_2 (scope) . (scalar_variable) @local)

; `$list[0]` is an element of `@list`.
(array_access_variable array_variable: (scalar_variable) @pinned)
((function_definition) @dynamic (#match? @dynamic "\\beval\\b|[$][{]"))

(use_constant_statement constant: (_) @constant.bare value: (_) @value)
(use_constant_statement value: (hash_ref (key_value_pair . (_) @constant.bare (_) @value .)))
(source_file (variable_declaration (single_var_declaration) @constant.bare value: (_) @value))

(block (return_expression) @exit)
(block (call_expression function_name: (_) @_callee) @exit (#any-of? @_callee "die" "exit"))
(if_statement condition: (_) @_never consequence: (_) @dead (#eq? @_never "(0)"))
(function_definition) @hoisted

(function_definition name: (_) @name body: (_)) @definition
; Another package may follow in the same file, with the same names.
(package_statement) @entry

(const_statement (assignment . (identifier) @constant (operator) (_) @value))
(source_file (assignment . (identifier) @constant.bare (operator) (_) @value))
(call_expression . (identifier) @_callee (argument_list . (string_literal) @include) (#eq? @_callee "include"))

(struct_definition name: (_) [(identifier) (typed_expression) (assignment) (const_statement)] @field)
(struct_definition) @ordered

(function_definition (return_statement) @exit)
(if_statement [(return_statement) (break_statement) (continue_statement)] @exit)
(for_statement [(return_statement) (break_statement) (continue_statement)] @exit)
(while_statement [(return_statement) (break_statement) (continue_statement)] @exit)
((if_statement condition: (_) @_never) @dead (#eq? @_never "false"))
[(else_clause) (elseif_clause)] @entry

; With other parameters it is another method of the function.
(function_definition name: (_) @name parameters: (_) @signature) @definition
(short_function_definition name: (_) @name parameters: (_) @signature) @definition
(function_definition (where_clause)) @kept

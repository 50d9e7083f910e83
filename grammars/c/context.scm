(preproc_def name: (_) @constant.bare value: (_) @value)
(declaration declarator: (init_declarator declarator: (_) @constant value: (_) @value))
(enumerator name: (_) @constant.bare value: (_) @value)
(enumerator name: (_) @constant.bare !value) @counted
(preproc_include path: (_) @include)

(field_declaration) @field
(enumerator) @field
[(struct_specifier) (union_specifier) (enum_specifier) (type_definition)] @ordered

(preproc_if condition: (_) @_never (#any-of? @_never "0" "false" "(0)")) @dead
(preproc_elif condition: (_) @_never (#any-of? @_never "0" "false" "(0)")) @dead
(preproc_if condition: (_) @_always alternative: (_) @dead (#any-of? @_always "1" "true"))
(if_statement condition: (_) @_never consequence: (_) @dead (#any-of? @_never "(0)" "(false)"))
(compound_statement [(return_statement) (break_statement) (continue_statement) (goto_statement)] @exit)
(case_statement [(return_statement) (break_statement) (continue_statement) (goto_statement)] @exit)
[(labeled_statement) (case_statement) (preproc_else) (preproc_elif) (preproc_elifdef)] @entry
[(preproc_def) (preproc_function_def)] @hoisted

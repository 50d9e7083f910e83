(val_definition pattern: (identifier) @constant value: (_) @value)

(template_body [(val_definition) (var_definition) (val_declaration) (var_declaration)] @field)
(enum_case_definitions) @field
(enum_definition) @ordered

(block [(return_expression) (throw_expression)] @exit)
(indented_block [(return_expression) (throw_expression)] @exit)
(if_expression condition: (_) @_never consequence: (_) @dead (#any-of? @_never "false" "(false)"))
(block (function_definition) @hoisted)
(indented_block (function_definition) @hoisted)

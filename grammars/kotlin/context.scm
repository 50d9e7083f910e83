(property_declaration "val" (variable_declaration (identifier) @constant) "=" (expression) @value)
(enum_entry (identifier) @constant (value_arguments) @value)

(property_declaration) @field
[(getter) (setter)] @code
(enum_entry) @field
(class_declaration (enum_class_body)) @ordered

(block [(return_expression) (throw_expression)] @exit)
(lambda_literal [(return_expression) (throw_expression)] @exit)
(block (identifier) @exit (#any-of? @exit "break" "continue"))
(if_expression condition: (_) @_never . (_) @dead (#eq? @_never "false"))

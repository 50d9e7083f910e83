(variable_declaration "const" . (identifier) @constant "=" (_) @value)
(container_field name: (_) @constant "=" (_) @value)
(variable_declaration
  "const" . (identifier) @include.alias
  (builtin_function (builtin_identifier) @_callee (arguments (string) @include))
  (#eq? @_callee "@import"))

(container_field) @field
(variable_declaration [(struct_declaration) (enum_declaration) (union_declaration)]) @ordered

(block (expression_statement [(return_expression) (break_expression) (continue_expression)]) @exit)
(if_statement condition: (_) @_never body: (_) @dead (#eq? @_never "false"))

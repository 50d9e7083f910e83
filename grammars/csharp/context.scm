(field_declaration
  (modifier) @_fixed
  (variable_declaration (variable_declarator name: (_) @constant "=" (_) @value))
  (#any-of? @_fixed "const" "readonly"))
(enum_member_declaration name: (_) @constant value: (_) @value)
(enum_member_declaration name: (_) @constant !value) @counted

[(field_declaration) (enum_member_declaration)] @field
; A property that only stores a value.
(property_declaration accessors: (_) @_accessors (#not-match? @_accessors "=>|[{][^{]*[{]")) @field
[(struct_declaration) (enum_declaration)] @ordered

(block [(return_statement) (throw_statement) (break_statement) (continue_statement) (goto_statement)] @exit)
(switch_section [(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit)
(if_statement condition: (_) @_never consequence: (_) @dead (#eq? @_never "false"))
; A directive stands between statements, and holds none.
((preproc_if condition: (_) @_never) @dead.below (#eq? @_never "false"))
[(labeled_statement) (preproc_else) (preproc_endif)] @entry
(local_function_statement) @hoisted

(property_declaration (value_binding_pattern "let") (pattern bound_identifier: (_) @constant) value: (_) @value)
(enum_entry name: (simple_identifier) @constant . raw_value: (_) @value)
(value_argument_label) @unread

[(property_declaration) (protocol_property_declaration) (enum_entry)] @field
[(computed_property) (willset_didset_block)] @code
(class_declaration ["struct" "enum"]) @ordered

(statements (control_transfer_statement) @exit (#match? @exit "^(return|throw|break|continue)"))
(statements (call_expression . (simple_identifier) @_callee) @exit (#eq? @_callee "fatalError"))
(if_statement . condition: (boolean_literal) @_never . (statements) @dead (#eq? @_never "false"))
; A directive stands between statements, and holds none.
((directive) @dead.below (#match? @dead.below "^#if\\s+false\\s*$"))
((directive) @entry (#match? @entry "^#(else|endif)"))
(statements (function_declaration) @hoisted)

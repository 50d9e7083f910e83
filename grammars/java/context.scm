(field_declaration (modifiers "final") (variable_declarator name: (_) @constant value: (_) @value))
(constant_declaration (variable_declarator name: (_) @constant value: (_) @value))
(enum_constant name: (_) @constant arguments: (_) @value)

[(field_declaration) (constant_declaration) (enum_constant)] @field
(enum_declaration) @ordered

(block [(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit)
(constructor_body [(return_statement) (throw_statement)] @exit)
(switch_block_statement_group [(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit)
; The compiler refuses code after a plain `return`, so people write this.
(block
  (if_statement
    condition: (_ (true))
    consequence: [(return_statement) (throw_statement) (block [(return_statement) (throw_statement)])]) @exit)
(if_statement condition: (_ (false)) consequence: (_) @dead)

(identifier) @name
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
(member_expression property: (_) @member)
(method_definition name: [(property_identifier) (private_property_identifier)] @member)
(pair key: (property_identifier) @member value: [(arrow_function) (function_expression) (generator_function)])
(class_body
  (_ [(property_identifier) (private_property_identifier)] @member value: [(arrow_function) (function_expression)]))
(method_definition name: (_) @label (#eq? @label "constructor"))
; In JSX, a lower-case tag is an HTML element.
(_ "<" . name: (identifier) @label (#match? @label "^[a-z]"))

[
  (function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function)
  (method_definition)
] @function
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(class_body) @members

(formal_parameters) @local.hoisted
(arrow_function parameter: (_) @local.hoisted)
(variable_declaration (variable_declarator name: (_) @local.hoisted))
(lexical_declaration (variable_declarator name: (_) @local.block))
(for_in_statement kind: ["let" "const"] left: (_) @local.block)
(for_in_statement kind: "var" left: (_) @local.hoisted)
(catch_clause parameter: (_) @local.block)

(call_expression function: (identifier) @dynamic (#eq? @dynamic "eval"))
(with_statement) @dynamic

(identifier) @name
(shorthand_field_initializer (identifier) @shorthand)
(shorthand_field_identifier) @shorthand
(field_expression field: (field_identifier) @member)
(scoped_identifier (identifier) @member)
(scoped_type_identifier (identifier) @member)
(macro_invocation macro: (identifier) @member)
(function_item name: (_) @member)
(token_tree ["." "::"] . (identifier) @member)
; In a pattern, this is a constant or a variant.
((identifier) @member (#match? @member "^[A-Z]"))
(function_item name: (_) @label (#eq? @label "main"))
(lifetime (identifier) @label)
(token_tree (string_literal) @template (#set! names "(?<![{])[{]([a-z_]\\w*)[:}]"))
(token_tree (raw_string_literal) @template (#set! names "(?<![{])[{]([a-z_]\\w*)[:}]"))

[(function_item) (closure_expression)] @function
[(block) (if_expression) (while_expression) (for_expression) (match_arm)] @scope

(parameter pattern: (_) @local)
(closure_parameters) @local
(let_declaration pattern: (_) @local) @outside
(let_condition pattern: (_) @local value: (_) @outside)
(for_expression pattern: (_) @local value: (_) @outside)
(match_arm pattern: (_) @local)

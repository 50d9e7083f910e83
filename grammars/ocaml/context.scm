; A type has no members that are symbols, so its own fingerprint covers its fields.
(let_binding pattern: (value_name) @constant body: (_) @value)

(if_expression condition: (boolean) @_never (then_clause) @dead (#eq? @_never "false"))

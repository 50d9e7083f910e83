(variable_declarator name: (identifier) @constant value: (_) @value)
(class_body (_ [(property_identifier) (private_property_identifier)] @constant value: (_) @value))
(assignment_expression
  left: (member_expression object: (_) @_target property: (_) @constant.bare)
  right: (_) @value
  (#any-of? @_target "exports" "module.exports"))
(assignment_expression
  left: (member_expression) @_target
  right: (object (pair key: (property_identifier) @constant.bare value: (_) @value))
  (#eq? @_target "module.exports"))
(export_statement "default" @constant.bare value: [(array) (string) (number)] @value)
((export_statement value: (object (pair key: (property_identifier) @constant.bare value: (_) @value)))
  (#set! prefix "default"))
(pair key: (property_identifier) @unread)

; TypeScript has another name for a field's node, so this pattern names none.
(class_body (_ [(property_identifier) (private_property_identifier)]) @field)

(statement_block [(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit)
(switch_case [(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit)
(switch_default [(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit)
(program (throw_statement) @exit)
(if_statement condition: (_ [(false) (number)] @_never) consequence: (_) @dead (#any-of? @_never "false" "0"))
[(function_declaration) (generator_function_declaration)] @hoisted

(function_declaration name: (_) @name) @definition
(generator_function_declaration name: (_) @name) @definition
(method_definition name: (_) @name) @definition
(method_definition ["static" "get" "set"] @signature name: (_) @name) @definition
(pair key: [(property_identifier) (string)] @name) @definition
(expression_statement
  (assignment_expression left: (_) @name right: [(function_expression) (arrow_function)]) @definition)

(identifier) @name
(field_expression member: (_) @member)
(container_field name: (_) @label)
(function_declaration name: (_) @label (#eq? @label "main"))

[(function_declaration) (test_declaration)] @function
[(block) (for_statement) (if_statement) (while_statement) (switch_case)] @scope
[(struct_declaration) (enum_declaration) (union_declaration)] @members

(parameter name: (_) @local)
(variable_declaration ["const" "var"] . (identifier) @local)
(payload (identifier) @local)

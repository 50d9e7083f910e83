(identifier) @name
(dot_index_expression field: (_) @member)
(method_index_expression method: (_) @member)
(field . name: (identifier) @label . "=")
((identifier) @label (#match? @label "^(__.*|self|_ENV)$"))

[(function_declaration) (function_definition)] @function
[(block) (for_statement)] @scope

(parameters) @local
(variable_declaration (variable_list) @local)
(variable_declaration (assignment_statement (variable_list) @local (expression_list) @outside))
(for_numeric_clause name: (_) @local) @outside
(for_generic_clause (variable_list) @local (expression_list) @outside)

(identifier) @name
(field_expression field: (identifier) @member)
(infix_expression operator: (identifier) @member)
(function_definition name: (identifier) @member)
; In a pattern, this is a constant.
((identifier) @member (#match? @member "^[A-Z]"))
(function_definition name: (_) @label (#any-of? @label "main" "apply" "unapply" "update"))
(arguments (assignment_expression left: (identifier) @label))
(interpolated_string_expression interpolator: (_) @label)

[(function_definition) (lambda_expression)] @function
[(block) (indented_block) (for_expression) (case_clause)] @scope
(template_body) @members

(val_definition pattern: (_) @local.block)
(var_definition pattern: (_) @local.block)
(enumerator . (_) @local . (_) @outside)
(lambda_expression parameters: (_) @local)
(case_clause pattern: (_) @local)

(parameter name: (_) @pinned)

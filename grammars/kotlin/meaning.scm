(identifier) @name
(navigation_expression (_) (identifier) @member)
(function_declaration name: (_) @member)
(function_declaration name: (_) @label (#eq? @label "main"))
(function_declaration (modifiers) @_modifiers name: (_) @label (#match? @_modifiers "\\boperator\\b"))
(value_argument (identifier) @label "=")
((string_literal) @template (#set! names "(?<!\\\\)[$]([A-Za-z_]\\w*)"))
((multiline_string_literal) @template (#set! names "[$]([A-Za-z_]\\w*)"))

[(function_declaration) (secondary_constructor) (anonymous_initializer) (lambda_literal) (getter) (setter)] @function
[(block) (for_statement) (catch_block) (when_expression)] @scope
(class_body) @members

(property_declaration [(variable_declaration) (multi_variable_declaration)] @local) @outside
(for_statement [(variable_declaration) (multi_variable_declaration)] @local . (_) @outside)
(when_subject (variable_declaration) @local) @outside
(lambda_parameters) @local
(catch_block (identifier) @local)
(user_type) @read

(parameter . (identifier) @pinned)

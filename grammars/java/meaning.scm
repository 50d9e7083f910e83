(identifier) @name
(field_access field: (identifier) @member)
(method_invocation name: (_) @member)
(method_declaration name: (_) @member)
(method_reference "::" (identifier) @member)
(object_creation_expression type: (type_identifier) @member)
(method_declaration name: (_) @label (#eq? @label "main"))
(element_value_pair key: (_) @label)

[(method_declaration) (constructor_declaration) (lambda_expression) (static_initializer)] @function
[
  (block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)
] @scope
[(class_body) (record_declaration)] @members

(variable_declarator name: (_) @local)
(formal_parameter name: (_) @local)
(catch_formal_parameter name: (_) @local)
(enhanced_for_statement name: (_) @local value: (_) @outside)
(resource name: (_) @local)
(instanceof_expression name: (_) @local)
(type_pattern (identifier) @local)
(lambda_expression parameters: [(identifier) (inferred_parameters)] @local)

; A framework may bind an annotated parameter by its name.
(formal_parameter (modifiers [(annotation) (marker_annotation)]) name: (_) @pinned)

(simple_identifier) @name
(navigation_suffix suffix: (simple_identifier) @member)
(prefix_expression "." (simple_identifier) @member)
(function_declaration name: (simple_identifier) @member)
(value_argument_label (simple_identifier) @label)
(parameter external_name: (_) @label)

[(function_declaration) (init_declaration) (lambda_literal) (computed_property)] @function
[(statements) (for_statement) (if_statement) (while_statement) (switch_entry) (catch_block)] @scope
[(class_body) (enum_class_body)] @members

(property_declaration name: (pattern) @local) @outside
(for_statement item: (_) @local collection: (_) @outside)
(if_statement bound_identifier: (_) @local . "=" . (_) @outside)
(guard_statement bound_identifier: (_) @local . "=" . (_) @outside)
(while_statement bound_identifier: (_) @local . "=" . (_) @outside)
(lambda_parameter name: (simple_identifier) @local)
(parameter external_name: (_) name: (simple_identifier) @local)

; Without a label of its own, a parameter's name is its label.
(parameter !external_name name: (simple_identifier) @pinned)

(qualified_identifier name: [(identifier) (type_identifier)] @member)

(lambda_expression) @function
[(for_range_loop) (catch_clause)] @scope

(optional_parameter_declaration declarator: (_) @local)
(for_range_loop declarator: (_) @local right: (_) @outside)

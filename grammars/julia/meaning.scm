(identifier) @name
(field_expression (_) (identifier) @member)
(quote_expression (identifier) @label)
(named_argument . (identifier) @label)
(named_field . (identifier) @label)

[(function_definition) (short_function_definition)] @function
[(function_expression) (for_statement) (do_clause)] @scope

(parameter_list) @local.hoisted
(assignment . [(identifier) (bare_tuple) (tuple_expression)] @local.hoisted)
(function_expression . (identifier) @local)
(for_binding . (_) @local . (_) @outside)
(optional_parameter (_) (_) @read)
(typed_parameter type: (_) @read)
[(index_expression) (field_expression)] @read

[(keyword_parameters) (global_statement)] @pinned
; After a semicolon, a variable is also a keyword.
(argument_list ";" (identifier) @pinned)
(tuple_expression ";" (identifier) @pinned)

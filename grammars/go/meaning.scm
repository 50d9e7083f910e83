(identifier) @name
(selector_expression field: (_) @member)
(method_declaration name: (_) @member)
(function_declaration name: (_) @label (#any-of? @label "init" "main"))
; The keys of a struct. Those of a map are expressions.
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type) (struct_type)]
  body: (literal_value (keyed_element . (literal_element (identifier) @label))))
(literal_element (literal_value (keyed_element . (literal_element (identifier) @label))))

[(function_declaration) (method_declaration) (func_literal)] @function
[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case)
  (type_case) (default_case) (communication_case) (function_type) (method_elem)
] @scope

(parameter_list) @local
(short_var_declaration left: (_) @local right: (_) @outside)
(range_clause left: (_) @local ":=" right: (_) @outside)
(receive_statement left: (_) @local ":=" right: (_) @outside)
(type_switch_statement alias: (_) @local value: (_) @outside)
(var_spec (identifier) @local) @outside
(const_spec (identifier) @local) @outside

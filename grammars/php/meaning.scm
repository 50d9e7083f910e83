(variable_name) @name
(function_call_expression function: (name) @member)
(member_call_expression name: (name) @member)
(nullsafe_member_call_expression name: (name) @member)
(scoped_call_expression name: (name) @member)
(object_creation_expression (name) @member)
(function_definition name: (_) @member)
(method_declaration name: (_) @member)
(method_declaration name: (_) @label (#match? @label "^__"))
(scoped_property_access_expression name: (variable_name) @label)
((variable_name) @label (#match? @label "^[$](this|GLOBALS|_[A-Z]+)$"))

[(function_definition) (method_declaration) (anonymous_function) (arrow_function)] @function
(declaration_list) @members

(assignment_expression left: (variable_name) @local.hoisted)
(list_literal (variable_name) @local.hoisted)
(foreach_statement "as" [(variable_name) (by_ref)] @local.hoisted)
(foreach_statement "as" (pair (variable_name) @local.hoisted))
(catch_clause name: (_) @local.hoisted)
(static_variable_declaration name: (_) @local.hoisted)

(formal_parameters (_ name: (_) @pinned))
(property_element name: (_) @pinned)
(global_declaration) @pinned
[
  (dynamic_variable_name) (include_expression) (include_once_expression) (require_expression) (require_once_expression)
] @dynamic
(function_call_expression function: (name) @dynamic (#any-of? @dynamic "compact" "extract" "eval" "get_defined_vars"))

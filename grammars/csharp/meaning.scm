[(identifier) (implicit_parameter)] @name
(member_access_expression name: (identifier) @member)
(member_binding_expression name: (identifier) @member)
(method_declaration name: (_) @member)
(method_declaration name: (_) @label (#eq? @label "Main"))
(argument name: (_) @label)
(initializer_expression (assignment_expression left: (identifier) @label))

[
  (method_declaration) (constructor_declaration) (operator_declaration) (accessor_declaration)
  (local_function_statement) (lambda_expression) (anonymous_method_expression)
] @function
[(block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_expression_arm)] @scope
(declaration_list) @members

(variable_declarator name: (_) @local)
(foreach_statement left: (_) @local right: (_) @outside)
(declaration_pattern name: (_) @local)
(declaration_expression name: (_) @local)
(parenthesized_variable_designation name: (_) @local)
(catch_declaration name: (_) @local)
(implicit_parameter) @local
(lambda_expression parameters: (parameter_list (parameter name: (_) @local)))

[
  (method_declaration parameters: (parameter_list (parameter name: (_) @pinned)))
  (constructor_declaration parameters: (parameter_list (parameter name: (_) @pinned)))
  (local_function_statement parameters: (parameter_list (parameter name: (_) @pinned)))
]
; These take a member's name, or a string, from a variable.
(anonymous_object_creation_expression (identifier) @pinned)
(invocation_expression function: (_) @_callee arguments: (_) @pinned (#eq? @_callee "nameof"))

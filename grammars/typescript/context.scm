(variable_declarator
  name: (identifier) @constant
  value: [
    (as_expression . (_) @value)
    (satisfies_expression . (_) @value)
    (satisfies_expression . (as_expression . (_) @value))
  ])
(enum_assignment name: (_) @constant value: (_) @value)
(enum_body name: (_) @constant @counted)
[(type_annotation) (type_arguments) (type_parameters) (type_query)] @unread

(interface_body [(property_signature) (index_signature)] @field)
(type_alias_declaration value: (object_type [(property_signature) (index_signature)] @field))
(enum_body (_) @field)
(enum_declaration) @ordered

[(interface_declaration) (type_alias_declaration)] @hoisted

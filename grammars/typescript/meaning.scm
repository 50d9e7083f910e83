(required_parameter value: (_) @read)
(optional_parameter value: (_) @read)
; A parameter with a modifier declares a field.
(formal_parameters (_ [(accessibility_modifier) (override_modifier) "readonly"] pattern: (_) @pinned) @kept)

[
  (type_annotation) (type_predicate_annotation) (asserts_annotation) (type_parameters) (type_arguments)
] @type
(as_expression "as" @type _ @type)
(satisfies_expression "satisfies" @type (_) @type)
(non_null_expression "!" @type)
(variable_declarator "!" @type)
(optional_parameter "?" @type)
(formal_parameters (required_parameter pattern: (this)) @type)
(formal_parameters (required_parameter pattern: (this)) . "," @type)
(method_definition [(accessibility_modifier) (override_modifier)] @type)

; These are nothing but types.
[(interface_declaration) (type_alias_declaration) (function_signature) (ambient_declaration)] @kept
[(function_type) (constructor_type) (object_type) (interface_body)] @members

; A decorator is given the types of a signature, and a class's decorator those of its constructor.
(class_body (decorator) . (comment)* . (method_definition [(formal_parameters) (type_annotation)] @kept))
(method_definition parameters: (formal_parameters (_ (decorator))) @kept)
(_
  (decorator)
  [
    (class_body (method_definition name: (_) @_name parameters: (_) @kept))
    (_ body: (class_body (method_definition name: (_) @_name parameters: (_) @kept)))
  ]
  (#eq? @_name "constructor"))

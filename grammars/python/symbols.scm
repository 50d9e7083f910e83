(function_definition name: (_) @name) @function
(decorated_definition
  (decorator [(identifier) @_decorator (attribute attribute: (_) @_decorator)])
  definition: (function_definition name: (_) @name) @overload
  (#eq? @_decorator "overload"))
(class_definition name: (_) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type . (identifier) @name)])) @class
(expression_statement
  (assignment left: [(identifier) @name (pattern_list (identifier) @name) (tuple_pattern (identifier) @name)])) @value
(expression_statement (assignment right: (assignment left: (identifier) @name))) @value

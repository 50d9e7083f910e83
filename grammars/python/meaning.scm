(identifier) @name
(attribute attribute: (_) @member)
(keyword_argument name: (_) @label)
(aliased_import name: (dotted_name (identifier) @member))
(import_from_statement module_name: [(dotted_name (identifier) @label) (relative_import (dotted_name (identifier) @label))])
(keyword_pattern . (identifier) @label)
; The interpreter looks these up by name.
((identifier) @label (#match? @label "^__.+__$"))

[(function_definition) (lambda)] @function
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(class_definition body: (_) @members)

(assignment left: (_) @local.hoisted)
(augmented_assignment left: (_) @local.hoisted)
(for_statement left: (_) @local.hoisted)
(named_expression name: (_) @local.hoisted)
(aliased_import alias: (_) @local.hoisted)
(as_pattern_target) @local.hoisted
(case_pattern (dotted_name . (identifier) @local.hoisted .))
(for_in_clause left: (_) @local.block right: (_) @outside)
(parameters
  [(list_splat_pattern) (dictionary_splat_pattern) (typed_parameter [(list_splat_pattern) (dictionary_splat_pattern)])]
  @local.hoisted)

(parameters [(identifier) (default_parameter) (typed_default_parameter) (typed_parameter . (identifier))] @pinned)
[(lambda_parameters) (global_statement)] @pinned
(import_statement name: (dotted_name) @pinned)
(import_from_statement name: (dotted_name) @pinned)
(interpolation expression: (_) @pinned "=")
(call function: (identifier) @dynamic (#any-of? @dynamic "locals" "eval" "exec"))
(call function: (identifier) @dynamic arguments: (_) @_arguments (#eq? @dynamic "vars") (#eq? @_arguments "()"))

(typed_parameter ":" @type type: (_) @type)
(typed_default_parameter ":" @type type: (_) @type)
(function_definition "->" @type return_type: (_) @type)
(function_definition type_parameters: (_) @type)
(assignment ":" @type type: (_) @type right: (_))
(expression_statement (assignment type: (_) !right)) @type
; The language's own decorators read no annotation.
(decorated_definition
  (decorator . (_) @_decorator)
  (function_definition [(parameters) (type) (type_parameter)] @kept)
  (#not-match? @_decorator "^(property|staticmethod|classmethod|\\w+[.](setter|getter|deleter))$")
  (#not-match? @_decorator "^((abc[.])?abstractmethod|(functools[.])?cached_property|(\\w+[.])?(final|override))$"))
; A call in an annotation runs.
((type) @kept (#match? @kept "\\w[(]"))

(function_definition
  body: (block . (expression_statement . [(string) (concatenated_string)] .) @docstring)
  (#not-match? @docstring "^\\w?[fFtT]"))

(const_element . (name) @constant "=" (_) @value)
(enum_case name: (_) @constant value: (_) @value)
(function_call_expression
  function: (name) @_callee
  arguments: (arguments . (argument (_ (string_content) @constant.bare)) (argument) @value)
  (#eq? @_callee "define"))
(require_once_expression [(string) @include (encapsed_string) @include (binary_expression right: (_) @include)])
(require_expression [(string) @include (encapsed_string) @include (binary_expression right: (_) @include)])

(declaration_list [(property_declaration) (const_declaration)] @field)
(property_promotion_parameter) @field
(enum_case) @field
(enum_declaration) @ordered

(compound_statement
  [(return_statement) (break_statement) (continue_statement) (exit_statement) (expression_statement (throw_expression))]
  @exit)
(case_statement [(return_statement) (break_statement) (continue_statement)] @exit)
(program [(return_statement) (exit_statement)] @exit)
(if_statement condition: (_) @_never body: (_) @dead (#any-of? @_never "(false)" "(FALSE)" "(0)"))
(named_label_statement) @entry
(program [(function_definition) (class_declaration) (interface_declaration) (trait_declaration)] @hoisted)

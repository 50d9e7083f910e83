; The parser takes some variables for types, as in `sizeof(x)`.
[(identifier) (type_identifier)] @name
(field_expression field: (field_identifier) @member)
(function_declarator declarator: (field_identifier) @member)
(function_declarator declarator: (identifier) @label (#eq? @label "main"))
((preproc_arg) @template (#set! names "\\b([A-Za-z_]\\w*)"))

(function_definition) @function
[(compound_statement) (for_statement) (if_statement) (while_statement) (switch_statement)] @scope
(field_declaration_list) @members

(parameter_declaration declarator: (_) @local)
(declaration declarator: (_) @local)

; These are declared here and defined elsewhere.
(compound_statement
  (declaration (storage_class_specifier) @_storage declarator: (_) @pinned (#eq? @_storage "extern")))
(compound_statement (declaration type: (primitive_type) declarator: (function_declarator declarator: (identifier) @pinned)))

(const_spec (identifier) @constant.bare value: (_) @value)
(const_spec (identifier) @constant.bare !value) @counted
((const_spec (identifier) @constant.bare value: (_) @value) @counted (#match? @value "\\biota\\b"))
(var_spec (identifier) @constant value: (_) @value)

(field_declaration) @field
(interface_type (_) @field)
(type_spec type: (struct_type)) @ordered

(statement_list [(return_statement) (break_statement) (continue_statement) (goto_statement)] @exit)
(statement_list
  (expression_statement (call_expression function: (_) @_callee)) @exit
  (#any-of? @_callee "panic" "os.Exit"))
(if_statement condition: (false) consequence: (_) @dead)
(labeled_statement) @entry

(pp_define lhs: (macro_lhs name: (_) @constant) replacement: (_) @value)
(pp_include file: (_) @include)

(record_field) @field
(record_decl) @ordered

(clause_body (call expr: (atom) @_callee) @exit (#any-of? @_callee "throw" "exit" "error"))

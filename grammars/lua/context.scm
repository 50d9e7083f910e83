(assignment_statement
  (variable_list name: [(identifier) (dot_index_expression)] @constant)
  (expression_list) @value)
(assignment_statement
  (variable_list . (identifier) @include.alias)
  (expression_list . (function_call name: (_) @_callee arguments: (_ (string) @include)))
  (#eq? @_callee "require"))

; `return` must end its block, so an early one is written `do return end`.
(do_statement body: (block (return_statement))) @exit
(block [(goto_statement) (break_statement)] @exit)
(block (function_call name: (_) @_callee) @exit (#eq? @_callee "error"))
(if_statement condition: (false) consequence: (_) @dead)
(label_statement) @entry

; A second local function is another variable, and what stands between the two still calls the first.
((function_declaration name: (_) @name) @definition (#not-match? @definition "^local"))

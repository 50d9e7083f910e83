(assignment left: (constant) @constant right: (_) @value)
(call
  !receiver
  method: (_) @_callee
  arguments: (argument_list (string) @include)
  (#any-of? @_callee "require" "require_relative"))
(hash_key_symbol) @unread

(class body: (_ (assignment left: [(constant) (class_variable)]) @field))
(class
  body: (_ (call !receiver method: (_) @_macro) @field)
  (#any-of? @_macro "attr_accessor" "attr_reader" "attr_writer" "attribute" "field" "enum"))

(body_statement [(return) (break) (next)] @exit)
(then [(return) (break) (next)] @exit)
(else [(return) (break) (next)] @exit)
(do [(return) (break) (next)] @exit)
(begin [(return) (break) (next)] @exit)
(body_statement (call !receiver method: (_) @_callee) @exit (#eq? @_callee "raise"))
(then (call !receiver method: (_) @_callee) @exit (#eq? @_callee "raise"))
(if condition: (false) consequence: (_) @dead)
[(rescue) (ensure)] @entry

(method name: (_) @name) @definition
(singleton_method object: (_) @signature name: (_) @name) @definition
(assignment left: (constant) @name) @definition

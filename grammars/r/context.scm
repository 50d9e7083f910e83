(left_assignment name: (identifier) @constant value: (_) @value)
(equals_assignment name: (identifier) @constant value: (_) @value)
(call function: (_) @_callee arguments: (arguments . (string) @include) (#eq? @_callee "source"))

(brace_list [(break) (next)] @exit)
(brace_list (call function: (_) @_callee) @exit (#any-of? @_callee "return" "stop"))
(if condition: (false) consequence: (_) @dead)

(left_assignment name: (identifier) @name value: (function_definition)) @definition
(equals_assignment name: (identifier) @name value: (function_definition)) @definition

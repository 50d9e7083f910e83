(identifier) @name
(dollar (_) (identifier) @member)
(slot (_) (identifier) @label)
(namespace_get function: (_) @member)
(default_argument name: (_) @label)

(function_definition) @function

(left_assignment name: (identifier) @local value: (_) @outside)
(equals_assignment name: (identifier) @local value: (_) @outside)
(for name: (_) @local vector: (_) @outside)

(formal_parameters [(identifier) @pinned (default_parameter name: (_) @pinned)])
(super_assignment name: (identifier) @pinned)
; These name a column after a variable.
(call function: (identifier) @_callee arguments: (arguments (identifier) @pinned)
  (#any-of? @_callee "data.frame" "tibble" "cbind" "rbind"))
(call function: (identifier) @dynamic (#any-of? @dynamic "eval" "get" "assign" "exists" "environment" "ls" "glue"))

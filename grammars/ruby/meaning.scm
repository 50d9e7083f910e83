(identifier) @name
(call method: (identifier) @member)
(method name: (identifier) @member)
(singleton_method name: (identifier) @member)
(method name: (_) @label (#any-of? @label "initialize" "method_missing" "respond_to_missing?"))

[(method) (singleton_method)] @function
[(block) (do_block) (lambda)] @scope

[(method_parameters) (block_parameters) (lambda_parameters) (exception_variable)] @local
(assignment left: (_) @local)
(operator_assignment left: (_) @local)
(for pattern: (_) @local)

(keyword_parameter name: (_) @pinned)
; `{name:}` reads the variable of that name.
(pair key: (hash_key_symbol) @pinned !value)
((identifier) @dynamic (#any-of? @dynamic "binding" "eval" "local_variables"))

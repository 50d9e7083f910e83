(variable_name) @name
(command_name (word) @member)
(function_definition name: (_) @member)
; The shell and other programs read these.
((variable_name) @label (#match? @label "^[^a-z]*$"))

(function_definition) @function

(declaration_command "local" [(variable_name) @local (variable_assignment name: (variable_name) @local value: (_)? @outside)])

; A command may be given a variable by its name, as `read` is, or in its environment.
(command argument: (word) @pinned)
(command (variable_assignment name: (_) @pinned))
(declaration_command "export" [(variable_name) @pinned (variable_assignment name: (_) @pinned)])
(subscript index: (word) @pinned)
(command_name (word) @dynamic (#any-of? @dynamic "eval" "source" "." "trap" "let"))
(expansion "!" @dynamic)

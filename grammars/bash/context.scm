(variable_assignment name: (variable_name) @constant value: (_) @value)
(command name: (_) @_command . argument: (_) @include (#any-of? @_command "source" "."))

(compound_statement (command name: (_) @_command) @exit (#any-of? @_command "return" "exit" "break" "continue"))
(do_group (command name: (_) @_command) @exit (#any-of? @_command "return" "exit" "break" "continue"))
(if_statement "then" (command name: (_) @_command) @exit (#any-of? @_command "return" "exit" "break" "continue"))
(else_clause (command name: (_) @_command) @exit (#any-of? @_command "return" "exit" "break" "continue"))
(program (command name: (_) @_command) @exit (#eq? @_command "exit"))
((if_statement . (command) @_never . ";"? . "then") @dead (#eq? @_never "false"))
[(else_clause) (elif_clause)] @entry

(function_definition name: (_) @name) @definition

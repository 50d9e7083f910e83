(var) @name @local.hoisted
(call expr: (atom) @member)
(remote fun: (atom) @member)
(function_clause name: (atom) @member)
(macro_call_expr name: (var) @label)

(function_clause) @function

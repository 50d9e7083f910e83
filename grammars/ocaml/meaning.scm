[(value_name) (value_pattern)] @name
(value_path (module_path) (value_name) @member)

(compilation_unit (value_definition (let_binding (parameter)) @function))
(structure (value_definition (let_binding (parameter)) @function))
[(let_expression) (fun_expression) (match_case)] @scope

(value_pattern) @local
(let_expression (value_definition (let_binding pattern: (value_name) @local body: (_) @outside)))
(let_expression (value_definition "rec" (let_binding pattern: (value_name) @local)))

; A label, or a field without a value, is also the variable of its name.
(parameter ["~" "?"] (value_pattern) @pinned)
(labeled_argument (label_name) @pinned .)
(field_expression name: (_) @pinned .)

(variable_assignment name: (_) @constant value: (_) @value)
(include_directive filenames: (list (word) @include))

; A later recipe for a target replaces the earlier. Pattern rules and `::` rules add to it.
((rule (targets) @name ":" (recipe)) @definition (#not-match? @name "%"))

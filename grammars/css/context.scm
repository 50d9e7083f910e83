(declaration (property_name) @constant.bare (_) @value (#match? @constant.bare "^--"))
(import_statement [(string_value) @include (call_expression (arguments (_) @include))])

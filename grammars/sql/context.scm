(column_definitions (_) @field)
(create_table) @ordered

(statement
  (create_function (keyword_replace) (object_reference) @name . (function_arguments) @signature)) @definition
(statement (create_view (keyword_replace) (object_reference) @name)) @definition

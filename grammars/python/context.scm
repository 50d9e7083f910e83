; While a value is not typed yet, the grammar takes the next line for it.
(expression_statement
  (assignment left: [(identifier) @constant (pattern_list (identifier) @constant)] right: (_) @value) @_whole
  (#not-match? @_whole "^[^=]*=[ \\t]*\\n"))
(expression_statement (assignment right: (assignment left: (identifier) @constant right: (_) @value)))
(module (expression_statement (augmented_assignment left: (identifier) @constant.bare right: (_) @value)))
(type) @unread
(keyword_argument name: (_) @unread)

(class_definition body: (block (expression_statement (assignment)) @field))
(decorated_definition (class_definition) @ordered)
((class_definition superclasses: (_) @_bases) @ordered (#match? @_bases "Enum|Flag|Choices|NamedTuple|Struct"))

(block [(return_statement) (raise_statement) (break_statement) (continue_statement)] @exit)
(module (raise_statement) @exit)
(if_statement condition: [(false) (integer)] @_never consequence: (_) @dead (#any-of? @_never "False" "0"))
(elif_clause condition: (false) consequence: (_) @dead)
(while_statement condition: (false) body: (_) @dead)

((function_definition name: (_) @name) @definition (#not-eq? @name "_"))
(class_definition name: (_) @name) @definition
(module (expression_statement (assignment left: (identifier) @name right: (_))) @definition (#not-eq? @name "_"))
(class_definition
  body: (block (expression_statement (assignment left: (identifier) @name right: (_))) @definition))
; An overload, a property's setter, or a handler that something like `@app.get("/")` has registered.
(decorated_definition
  (decorator) @_decorator
  definition: (_) @kept
  (#match? @_decorator "overload|dispatch|multimethod|[.](setter|getter|deleter|register)|^@\\w+[.][\\w.]+[(]"))

(unary_operator operator: "@" operand: (call target: (identifier) @constant (arguments) @value))

((call target: (identifier) @_macro) @field
  (#any-of? @_macro "defstruct" "defexception" "field" "belongs_to" "has_one" "has_many"))

(do_block (call target: (identifier) @_callee) @exit (#any-of? @_callee "raise" "throw" "exit"))
(call target: (identifier) @_macro (arguments . (boolean) @_never) (do_block) @dead (#eq? @_macro "if") (#eq? @_never "false"))
[(else_block) (rescue_block) (catch_block) (after_block)] @entry

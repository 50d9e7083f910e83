(const_item name: (_) @constant value: (_) @value)
(block (const_item name: (_) @constant.bare value: (_) @value))
(static_item name: (_) @constant value: (_) @value)
(enum_variant name: (_) @constant value: (_) @value)

(field_declaration_list (_) @field)
(enum_variant_list (_) @field)
[(struct_item) (enum_item) (union_item)] @ordered

(block (expression_statement [(return_expression) (break_expression) (continue_expression)]) @exit)
(block
  (expression_statement (macro_invocation macro: (_) @_macro)) @exit
  (#any-of? @_macro "panic" "todo" "unimplemented" "unreachable"))
; What stands under `#[cfg(...)]` is left out on other platforms, so it ends nothing.
((attribute_item) @_condition . (expression_statement) @kept (#match? @_condition "^#\\[cfg"))
(if_expression condition: (_) @_never consequence: (_) @dead (#eq? @_never "false"))
((attribute_item) @_never . (_) @dead (#any-of? @_never "#[cfg(any())]" "#[cfg(false)]" "#[cfg(FALSE)]"))
(block [(function_item) (const_item) (static_item) (struct_item) (enum_item) (impl_item) (use_declaration)] @hoisted)

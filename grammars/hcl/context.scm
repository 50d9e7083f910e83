((block . (identifier) @_kind (body (attribute (identifier) @constant.bare (expression) @value)))
  (#eq? @_kind "locals")
  (#set! prefix "local"))
((block
  . (identifier) @_kind
  . (string_lit (template_literal) @constant.bare)
  (body (attribute (identifier) @_key (expression) @value)))
  (#eq? @_kind "variable")
  (#eq? @_key "default")
  (#set! prefix "var"))

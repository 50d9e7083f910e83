(identifier) @name
(call target: (identifier) @member)
(dot right: (identifier) @member)
(unary_operator operator: "@" operand: [(identifier) @label (call target: (identifier) @label)])
((identifier) @label (#match? @label "^__.+__$"))

(call target: (identifier) @_macro (#any-of? @_macro "def" "defp")) @function
(stab_clause) @scope

(call
  target: (identifier) @_macro
  (arguments . [
    (call (arguments) @local.hoisted)
    (binary_operator left: (call (arguments) @local.hoisted) operator: "when")
  ])
  (#any-of? @_macro "def" "defp"))
(binary_operator left: (_) @local operator: ["=" "<-"] right: (_) @outside)
(stab_clause left: [(arguments) @local (binary_operator left: (arguments) @local)])
(unary_operator operator: "^") @read
(binary_operator operator: ["\\\\" "::" "when"] right: (_) @read)

(call target: (identifier) @dynamic (#any-of? @dynamic "binding" "var!" "quote"))
(sigil (sigil_name) @dynamic (#eq? @dynamic "H"))

(unary_operator operator: "@" operand: (call target: (identifier) @_attribute) (#eq? @_attribute "doc")) @docstring

; A data type has no members that are symbols, so its own fingerprint covers its fields.
(haskell (function name: (_) @constant !patterns rhs: (_) @value))

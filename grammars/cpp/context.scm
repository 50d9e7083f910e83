(field_declaration (type_qualifier) declarator: (_) @constant default_value: (_) @value)

(compound_statement [(throw_statement) (co_return_statement)] @exit)

; Files that allow no comments use this key for them.
((pair key: (_) @name) @definition (#not-match? @name "^\"(//|_*comment)"))

(arg_instruction name: (_) @constant.bare default: (_) @value)
(env_pair name: (_) @constant.bare value: (_) @value)

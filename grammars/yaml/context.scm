(block_node (anchor (anchor_name) @constant.bare) (_) @value)
(flow_node (anchor (anchor_name) @constant.bare) (_) @value)
(plain_scalar) @unread

((block_mapping_pair key: (_) @name) @definition (#not-eq? @name "<<"))

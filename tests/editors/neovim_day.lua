-- Everyday jobs in one Neovim, each building on the last. `check_the_day` in shop.py looks at what is left.
local function where()
  return ('%s:%d'):format(vim.fn.expand('%:t'), vim.fn.line('.'))
end

local function barred()
  local bars = vim.api.nvim_create_namespace('lore.ranges')
  local marks = vim.api.nvim_buf_get_extmarks(0, bars, 0, -1, { details = true })
  return vim.tbl_map(function(mark) return { mark[2] + 1, mark[4].end_row + 1 } end, marks)
end

local function holds(read, part)
  expect(function() return (read() or ''):find(part, 1, true) and part or read() end, part)
end

local function text()
  return text_of(0)
end

local function warnings()
  return #vim.diagnostic.get(nil, { severity = { min = 'WARN' } })
end

local function pick(part)
  vim.ui.select = function(choices, options, choose)
    choose((assert(vim.iter(choices):find(function(one) return options.format_item(one):find(part, 1, true) end))))
  end
end

vim.fn.writefile({ 'def rate():', '    base = 19', '    return base' }, 'tax.py')
vim.keymap.set('n', '[K', 'gg')
vim.keymap.set('x', '<F2>', '<Cmd>Lore forbid<CR>')
local lore = require('lore')
lore.setup()
assert(vim.fn.maparg('[K', 'n') == 'gg' and lore.status() == '')
vim.cmd.edit('pay.py')

-- With no notes, the list says how to start.
vim.cmd('Lore list tax.py')
holds(last_said, ':Lore scan')
vim.cmd('Lore scan')
expect(quickfix, { ':0 Team (1)', 'pay.py:5 Keep the retries (warning)' })
-- Keys that are typed ahead wait for the new list, within reason: the first search is slow to start.
vim.cmd('Lore search gateway')
expect(function() return #quickfix() end, 1)
vim.cmd('Lore list by=state')
assert(#quickfix() == 2)
vim.cmd.cclose()

-- A selection that ends at the start of a line leaves that line out.
keys('11G0vjj:Lore add In step<CR>')
expect(drawn, { '5 Keep the retries', '11 In step' })
expect(barred, { { 11, 12 } })
keys('13GVj:Lore reattach in step<CR>')
expect(barred, { { 13, 14 } })
vim.cmd('14Lore verify')
expect(drawn, { '5 Keep the retries', '13 In step' })

-- Another place, and the ways to move.
pick('In step')
vim.cmd('edit tax.py | 2Lore also')
expect(drawn, { '2 In step' })
for _, move in ipairs({
  { '2G:Lore next place<CR>', 'pay.py:13' },
  { ']k', 'pay.py:5' },
  { '[k', 'pay.py:13' },
  { ']K', 'tax.py:2' },
  { '2]K', 'pay.py:13' },
  { ':Lore previous project<CR>', 'pay.py:5' },
}) do
  keys(move[1])
  assert(where() == move[2], move[1] .. ' went to ' .. where())
end

-- In its own buffer a note is rewritten and shared, and what was typed stays.
vim.cmd('14Lore open')
expect(vim.api.nvim_get_current_line, '# In step')
keys('Go<CR>One.<Esc>:Lore type todo<CR>')
holds(text, 'type: todo')
keys('GoTwo.<Esc>:Lore share<CR>')
holds(last_said, 'shared “In step”')
holds(function() return vim.fn.expand('%') end, '.lore/notes/')
holds(text, 'One.\nTwo.')
-- So it does when the note is moved from outside.
keys('GoThree.<Esc>')
vim.fn.rename(vim.fn.expand('%'), '.lore/notes/renamed.md')
holds(function() return vim.inspect(vim.diagnostic.get(0)) end, 'renamed.md')
vim.cmd('write!')
holds(where, 'renamed.md')
holds(text, 'Two.\nThree.')
vim.cmd.close()

-- A draft that is closed untouched leaves nothing, and one without a title takes its first sentence.
for _, typed in ipairs({ ':quit<CR>', 'Go<CR>Rates are yearly.<Esc>:wq<CR>' }) do
  vim.cmd('edit tax.py | 3Lore add')
  expect(function() return vim.bo.bufhidden end, 'delete')
  local draft = vim.fn.expand('%')
  vim.cmd.stopinsert()
  keys(typed)
  expect(function() return typed == ':quit<CR>' and vim.fn.filereadable(draft) or 0 end, 0)
end
expect(drawn, { '2 In step', '3 Rates are yearly' })

-- Inside a noted function, on the edit that raised the warning.
vim.cmd('edit pay.py')
keys('6GA + 0<Esc>:write<CR>')
expect(lore.status, 'lore: 1')
keys(':Lore verify Plus nothing<CR>')
expect(lore.status, '')

-- The list, and a walk through what needs attention.
keys('5G0f3r5:write<CR>:edit tax.py<CR>2GA0<Esc>3Gcc    raise KeyError<Esc>:write<CR>')
expect(lore.attention, 3)
vim.cmd('Lore list by=file text=step type=todo')
expect(function() return vim.tbl_map(function(one) return one:match(':%d+ .*') end, quickfix()) end, {
  ':0 pay.py (1)',
  ':13 In step (todo, place 1 of 2)',
  ':0 tax.py (1)',
  ':2 In step (todo, place 2 of 2, changed)',
})
vim.cmd.wincmd('p')
expect(function() return vim.fn.getqflist({ idx = 0 }).idx end, 4)
keys(':copen<CR>4G:Lore verify<CR>')
holds(function() return quickfix()[4] end, 'place 2 of 2)')
vim.cmd('cclose | bdelete pay.py')

vim.api.nvim_list_uis = function() return { {} } end
vim.ui.input = function(_, done) done('Five now') end
vim.cmd('Lore review')
holds(text, '1 of 2  Keep the retries')
holds(text, '+for attempt in range(5):')
keys('s')
holds(text, '2 of 2  Rates are yearly')
keys('a')
assert(where():find('^tax.py'))
keys('3G:Lore reattach<CR>')
expect(function() return vim.bo.filetype end, 'lore-review')
vim.cmd('Lore review')
keys('v')
holds(text, 'Rates are yearly')
keys('r')
expect(last_said, 'lore: no note needs attention')
expect(warnings, 0)
assert(vim.fn.winnr('$') == 1)

-- The selected characters become a rule: of a note that is there, or of a new one.
vim.cmd('edit pay.py')
pick('Keep the retries')
keys('5G02frvf):Lore require<CR>')
holds(last_said, '“Keep the retries” now requires')
pick('A new note')
keys('13G^vt(<F2>')
holds(text, '# Do not use `gateway.cancel`')
vim.cmd.close()

-- A renamed buffer's warnings go with its old name.
keys('5G0f5r9')
expect(function() return #vim.diagnostic.get(0, { severity = 'ERROR' }) end, 1)
vim.cmd('file other.txt')
expect(function() return #vim.diagnostic.get(nil, { severity = 'ERROR' }) end, 0)

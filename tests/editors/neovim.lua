-- What the scripts in test_neovim.py are written in.
local PATIENCE_MS = 60000

_G.said = {}
vim.notify = function(message)
  table.insert(said, message)
end

function _G.expect(read, wanted)
  local is_met = vim.wait(PATIENCE_MS, function()
    return vim.deep_equal(read(), wanted)
  end, 20)
  assert(is_met, ('%s is not %s; said %s'):format(vim.inspect(read()), vim.inspect(wanted), vim.inspect(said)))
end

function _G.keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), 'tx', false)
end

function _G.last_said()
  return said[#said]
end

---All the text that is drawn in this buffer, by anything, as "LINE text".
function _G.drawn()
  local found = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    for _, chunks in ipairs({ mark[4].virt_text or {}, unpack(mark[4].virt_lines or {}) }) do
      local text = vim.iter(chunks):map(function(chunk) return chunk[1] end):join('')
      found[#found + 1] = text ~= '' and ('%d %s'):format(mark[2] + 1, text:match('%w.*')) or nil
    end
  end
  return found
end

function _G.severities()
  return vim.tbl_map(function(one) return vim.diagnostic.severity[one.severity] end, vim.diagnostic.get(0))
end

function _G.quickfix()
  return vim.tbl_map(function(item)
    return ('%s:%d %s'):format(item.bufnr == 0 and '' or vim.fs.normalize(vim.fn.bufname(item.bufnr)), item.lnum, item.text)
  end, vim.fn.getqflist())
end

function _G.text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
end

function _G.assert_holds(text, part)
  assert(text:find(part, 1, true), ('%q is not in %s'):format(part, text))
end

-- How many notes need attention. The server is asked only once something, such as a status line, wants to know.
local client = require('lore.client')

local M = {}

-- A burst of changes costs one request.
local PAUSE_MS = 200

local count, is_due = 0, false

local function recount()
  is_due = false
  client.poll('review', { limit = 0 }, function(reply)
    if reply.total ~= count then
      count = reply.total
      vim.cmd.redrawstatus({ bang = true })
    end
  end)
end

local function recount_soon()
  if not is_due then
    is_due = true
    vim.defer_fn(recount, PAUSE_MS)
  end
end

local group = vim.api.nvim_create_augroup('lore.attention', {})
vim.api.nvim_create_autocmd('User', { group = group, pattern = 'LoreNotesChanged', callback = recount_soon })
vim.api.nvim_create_autocmd('LspAttach', { group = group, callback = recount_soon })
recount_soon()

function M.count()
  return client.running() and count or 0
end

return M

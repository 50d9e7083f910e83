local M = {}

local OPTIONS = { cmd = 'table', settings = 'table', diagnostics = 'table' }

---Shows notes in every file buffer and defines `:Lore`. See `:help lore-setup`.
---@param options? { cmd?: string[], settings?: table, diagnostics?: vim.diagnostic.Opts }
function M.setup(options)
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.notify('lore: this plugin needs Neovim 0.11 or later', vim.log.levels.ERROR)
  end
  options = options or {}
  for name, value in pairs(options) do
    if not OPTIONS[name] then
      error(('lore: setup() has no option %q; it takes cmd, settings and diagnostics'):format(name), 2)
    end
    vim.validate(name, value, OPTIONS[name])
  end
  local client, commands = require('lore.client'), require('lore.commands')
  client.configure(options)

  local function attach_soon(buffer)
    -- Other plugins get their turn to make the buffer a special one.
    vim.schedule(function()
      client.attach(buffer)
    end)
  end
  local group = vim.api.nvim_create_augroup('lore', {})
  require('lore.reason').watch_command_line(group)
  -- vim.lsp.enable() waits for FileType, which a file of no known type never sends.
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
    group = group,
    desc = 'Attach lore-ls',
    callback = function(event)
      attach_soon(event.buf)
    end,
  })
  vim.iter(vim.api.nvim_list_bufs()):each(attach_soon)

  vim.api.nvim_create_user_command('Lore', commands.run, {
    nargs = '*',
    range = true,
    complete = commands.complete,
    desc = 'Write, find and check notes on code',
  })
end

return M

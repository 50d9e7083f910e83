local M = {}

local OPTIONS = { cmd = 'table', settings = 'table', diagnostics = 'table', keys = 'boolean' }
local KEYS = {
  { ']k', 'next', 'file', 'Next note in the file' },
  { '[k', 'previous', 'file', 'Previous note in the file' },
  { ']K', 'next', 'project', 'Next note in the project' },
  { '[K', 'previous', 'project', 'Previous note in the project' },
}

local function map_keys()
  for _, key in ipairs(KEYS) do
    local typed, direction, within, description = unpack(key)
    if vim.fn.mapcheck(typed, 'n') == '' and vim.fn.maparg(typed, 'n') == '' then
      vim.keymap.set('n', typed, function()
        require('lore.moves').go(within, direction == 'previous', vim.v.count1)
      end, { desc = description })
    end
  end
end

---Returns text such as `lore: 2` while notes need attention, else an empty string. See `:help lore-status`.
function M.status()
  local count = M.attention()
  return count > 0 and 'lore: ' .. count or ''
end

---Returns how many notes need attention. It never waits for the server.
function M.attention()
  return require('lore.attention').count()
end

---Shows notes in every file buffer and defines `:Lore`. See `:help lore-setup`.
---@param options? { cmd?: string[], settings?: table, diagnostics?: vim.diagnostic.Opts, keys?: boolean }
function M.setup(options)
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.notify('lore: this plugin needs Neovim 0.11 or later', vim.log.levels.ERROR)
  end
  options = options or {}
  for name, value in pairs(options) do
    if not OPTIONS[name] then
      error(('lore: setup() has no option %q; it takes cmd, settings, diagnostics and keys'):format(name), 2)
    end
    vim.validate(name, value, OPTIONS[name])
  end
  local client, commands = require('lore.client'), require('lore.commands')
  client.configure(options)
  require('lore.ranges').register()
  if client.options.keys then
    map_keys()
  end

  local function attach_soon(buffer)
    -- Other plugins get their turn to make the buffer a special one.
    vim.schedule(function()
      client.attach(buffer)
    end)
  end
  local group = vim.api.nvim_create_augroup('lore', {})
  require('lore.reason').watch_command_line(group)
  require('lore.quickfix').keep_current(group)
  -- vim.lsp.enable() waits for FileType, which a file of no known type never sends.
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
    group = group,
    desc = 'Attach lore-ls',
    callback = function(event)
      attach_soon(event.buf)
    end,
  })
  -- Neovim tells a server of a new name only at the next write, and the old name's diagnostics would stay.
  vim.api.nvim_create_autocmd({ 'BufFilePre', 'BufFilePost' }, {
    group = group,
    desc = 'Tell lore-ls of a renamed buffer',
    callback = function(event)
      (event.event == 'BufFilePre' and client.detach or client.attach)(event.buf)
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

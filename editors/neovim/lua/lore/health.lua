local M = {}

local VERSION_MS = 30000

local function check_program(client)
  local problem = client.find_start_problem()
  if problem then
    return vim.health.error(problem)
  end
  local command = vim.tbl_filter(function(word)
    return word ~= 'serve' and word ~= '--stdio'
  end, client.options.cmd)
  command[1] = vim.fn.exepath(command[1])
  local done = vim.system(vim.list_extend(command, { '--version' }), { text = true }):wait(VERSION_MS)
  if done and done.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(done.stdout), command[1]))
  else
    vim.health.error(('`%s` failed: %s'):format(table.concat(command, ' '), done and done.stderr), 'Reinstall lore-ls.')
  end
end

local function check_server(client)
  local running = client.running()
  if running then
    vim.health.ok(('the server is running; attached buffers: %d'):format(vim.tbl_count(running.attached_buffers)))
  elseif vim.iter(vim.api.nvim_list_bufs()):any(client.is_file) then
    vim.health.warn('the server is not running', {
      'Start it again with :edit.',
      'Its errors are in ' .. vim.lsp.log.get_filename(),
    })
  else
    vim.health.info('the server starts with the first file that you open')
  end
end

function M.check()
  vim.health.start('lore')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('this plugin needs Neovim 0.11 or later')
  end
  local client = require('lore.client')
  if not client.options then
    return vim.health.error('setup() has not run', "Add require('lore').setup() to your init.lua.")
  end
  check_program(client)
  check_server(client)
end

return M

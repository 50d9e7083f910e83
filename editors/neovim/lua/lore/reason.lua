-- Asks why a note still holds. Only a person is asked: a script or a macro would wait for an answer.
local M = {}

-- The command alone, after a range at most. Under `:global` or `:cdo` it is a script.
local TYPED = "^[%s%d%p]*L%l*%s+verify%s*$"

local is_typed = false

---Keeps track of whether the running command came from the command line, as one from `vim.cmd()` does not.
function M.watch_command_line(group)
  vim.api.nvim_create_autocmd('CmdlineLeave', {
    group = group,
    pattern = ':',
    desc = 'Tell a typed :Lore verify from a scripted one',
    callback = function()
      is_typed = not vim.v.event.abort and vim.fn.getcmdline():find(TYPED) ~= nil
      vim.schedule(function()
        is_typed = false
      end)
    end,
  })
end

---Whether a person has typed the command that is running.
function M.is_typed()
  return is_typed
end

---Calls `verify` with the reason, or with nil for none, unless the user cancels.
function M.ask(verify)
  if #vim.api.nvim_list_uis() == 0 or vim.fn.reg_executing() ~= '' then
    return verify()
  end
  vim.ui.input({ prompt = 'Why does it still hold? (optional) ' }, function(answer)
    if answer then
      verify(vim.trim(answer) ~= '' and answer or nil)
    end
  end)
end

return M

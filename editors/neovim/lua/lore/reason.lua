-- Asks why a note still holds. Only a person is asked: a script or a macro would wait for an answer.
local M = {}

-- The command alone, after a range at most. Under `:global` or `:cdo` it is a script.
local TYPED = "^[%s%d%p]*L%l*%s+verify%s*$"

local typed

---Keeps track of whether the running command came from the command line, as one from `vim.cmd()` does not.
function M.watch_command_line(group)
  vim.api.nvim_create_autocmd('CmdlineLeave', {
    group = group,
    pattern = ':',
    desc = 'Tell a typed :Lore from a scripted one',
    callback = function()
      typed = not vim.v.event.abort and vim.fn.getcmdline() or nil
      vim.schedule(function()
        typed = nil
      end)
    end,
  })
end

---Returns the command line that is running, if it was typed.
function M.command_line()
  return typed
end

---Whether a person has typed the `:Lore verify` that is running.
function M.is_typed()
  return typed ~= nil and typed:find(TYPED) ~= nil
end

function M.can_ask()
  return #vim.api.nvim_list_uis() > 0 and vim.fn.reg_executing() == ''
end

---Calls `verify` with the reason, or with nil for none, unless the user cancels.
function M.ask(verify)
  if not M.can_ask() then
    return verify()
  end
  vim.ui.input({ prompt = 'Why does it still hold? (optional) ' }, function(answer)
    if answer then
      verify(vim.trim(answer) ~= '' and answer or nil)
    end
  end)
end

return M

-- A bar in the sign column beside the lines of a range. Its label and its diagnostic are on the first line alone.
local M = {}

-- Below the signs of diagnostics and of version control.
local PRIORITY = 5

local marks = vim.api.nvim_create_namespace('lore.ranges')

local function hide(_, buffer)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, marks, 0, -1)
  end
end

local function show(_, buffer, diagnostics)
  local lines = vim.api.nvim_buf_line_count(buffer)
  for _, diagnostic in ipairs(diagnostics) do
    local last = vim.tbl_get(diagnostic, 'user_data', 'lsp', 'data', 'endLine')
    if type(last) == 'number' and diagnostic.lnum < lines then
      vim.api.nvim_buf_set_extmark(buffer, marks, diagnostic.lnum, 0, {
        end_row = math.min(last, lines) - 1,
        sign_text = '│',
        sign_hl_group = 'LoreRange',
        priority = PRIORITY,
      })
    end
  end
end

function M.register()
  vim.api.nvim_set_hl(0, 'LoreRange', { link = 'Comment', default = true })
  vim.diagnostic.handlers['lore/ranges'] = { show = show, hide = hide }
end

return M

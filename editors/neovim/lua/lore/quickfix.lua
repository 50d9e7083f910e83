-- The server's records and findings as quickfix lists.
local M = {}

-- JSON's null arrives as vim.NIL or as nil, depending on the version of Neovim.
local function line_of(item)
  return type(item.line) == 'number' and item.line or 1
end

---Builds an entry at the code, or at the note itself if there is no file to go to.
local function entry(item, text, type)
  local code = item.uri and vim.uri_to_fname(item.uri)
  local is_on_file = code and item.placement ~= 'lost' and item.rule ~= 'lost' and vim.fn.filereadable(code) == 1
  return {
    filename = vim.fn.fnamemodify(is_on_file and code or vim.uri_to_fname(item.noteUri), ':.'),
    lnum = (is_on_file or not code) and line_of(item) or 1,
    text = text,
    type = type,
  }
end

function M.of_record(record)
  local labels = { record.type }
  for _, state in ipairs({
    { 'resolved', record.status == 'resolved' },
    { 'lost', record.placement == 'lost' },
    { 'line gone', record.placement == 'symbol' },
    { 'changed', record.freshness == 'changed' },
  }) do
    labels[#labels + 1] = state[2] and state[1] or nil
  end
  return entry(record, ('%s (%s)'):format(record.title, table.concat(labels, ', ')))
end

function M.of_invalid(file)
  return entry(file, 'invalid note: ' .. file.cause, 'E')
end

function M.of_finding(finding)
  return entry(finding, finding.message, finding.level == 'error' and 'E' or 'N')
end

---Shows the items. They replace an earlier list of ours even if there are none, or it would look current.
function M.show(title, items, otherwise)
  local is_ours = vim.startswith(vim.fn.getqflist({ title = 0 }).title, 'Lore ')
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = 'Lore ' .. title, items = items })
    vim.cmd(#items > 0 and 'botright copen' or 'cclose')
  end
  if #items == 0 then
    require('lore.client').say(otherwise)
  end
end

return M

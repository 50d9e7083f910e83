-- The server's records and findings as quickfix lists.
local M = {}

-- JSON's null arrives as vim.NIL or as nil, depending on the version of Neovim.
local function given(value)
  return value ~= vim.NIL and value or nil
end

---Builds an entry at the code, or at the note itself if there is no file to go to.
local function entry(item, text, type)
  local code = item.uri and vim.uri_to_fname(item.uri)
  local is_on_file = code and item.placement ~= 'lost' and item.rule ~= 'lost' and vim.fn.filereadable(code) == 1
  return {
    filename = vim.fn.fnamemodify(is_on_file and code or vim.uri_to_fname(item.noteUri), ':.'),
    lnum = (is_on_file or not code) and given(item.line) or 1,
    end_lnum = is_on_file and given(item.end_line) or nil,
    text = text,
    type = type,
  }
end

local function of_place(record, place, number, count)
  local labels = { record.type }
  for _, state in ipairs({
    { ('place %d of %d'):format(number, count), count > 1 },
    { ('on %s%s'):format(place.path == '.' and '' or place.path, given(place.match) or ''), given(place.match) },
    { 'resolved', record.status == 'resolved' },
    { 'lost', place.placement == 'lost' },
    { 'line gone', place.placement == 'symbol' },
    { 'changed', place.freshness == 'changed' },
  }) do
    labels[#labels + 1] = state[2] and state[1] or nil
  end
  local uri = vim.uri_from_fname(vim.fs.joinpath(vim.uri_to_fname(record.root), place.path))
  local item = vim.tbl_extend('force', place, { uri = uri, noteUri = record.noteUri })
  return entry(item, ('%s (%s)'):format(record.title, table.concat(labels, ', ')))
end

---Builds an entry for each place of each note.
function M.of_records(records)
  local items = {}
  for _, record in ipairs(records) do
    -- A 0.1.0 server sends no places.
    local places = record.places or { record }
    for number, place in ipairs(places) do
      items[#items + 1] = of_place(record, place, number, #places)
    end
  end
  return items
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

-- :Lore and its completion.
local client = require('lore.client')
local cursor = require('lore.cursor')
local notes = require('lore.notes')
local quickfix = require('lore.quickfix')

local M = {}

local TYPES = { 'ai-instruction', 'doc', 'note', 'todo', 'warning' }
local TYPE_OPTIONS = vim.tbl_map(function(type)
  return 'type=' .. type
end, TYPES)
local ADD_OPTIONS = { 'also=', 'exclude=', 'scope=personal', 'scope=team', 'scope=user', unpack(TYPE_OPTIONS) }
local LIST_OPTIONS = { 'by=file', 'by=state', 'text=', 'type=claim', unpack(TYPE_OPTIONS) }
-- Each option's name, and whether it may be given several times.
local ADD_KEYS = { also = true, exclude = true, scope = false, type = false }
local LIST_KEYS = { by = false, text = true, type = true }
-- The words after `next` and `previous`, and the server's for them.
local MOVES = { file = 'file', project = 'project', place = 'note', attention = 'attention' }

local refuse, project_uri = client.refuse, cursor.project_uri

local function path_uri(path)
  if path == '' then
    return project_uri()
  end
  local file = vim.fn.fnamemodify(vim.fn.expand(path), ':p')
  if vim.uv.fs_stat(file) then
    return vim.uri_from_fname(file)
  end
  refuse(('there is no file or folder %q'):format(path))
end

---Takes options such as `type=todo` off the front of the text.
local function split_options(text, keys)
  local options = {}
  while true do
    local key, value, rest = text:match('^(%l+)=(%S*)%s*(.*)')
    if keys[key] == nil then
      return options, text
    end
    options[key], text = keys[key] and vim.list_extend(options[key] or {}, { value }) or value, rest
  end
end

local function add(text, call)
  local options, title = split_options(text, ADD_KEYS)
  local place = cursor.place(call)
  if place then
    options.title = title ~= '' and title or nil
    client.execute('add', vim.tbl_extend('error', options, place), function(record)
      if record.file then
        client.say('added ' .. record.file)
      end
    end)
  end
end

local function list(text)
  local options, path = split_options(text, LIST_KEYS)
  local uri, words = path_uri(path), options.text and table.concat(options.text, ' ')
  if uri then
    quickfix.list(vim.trim('list ' .. text), { uri = uri, groupBy = options.by, types = options.type, text = words })
  end
end

local function scan()
  local uri = project_uri()
  client.say('scanning the project')
  client.execute('scan', { uri = uri }, function()
    quickfix.list('list by=state', { uri = uri, groupBy = 'state' })
  end)
end

local function review()
  require('lore.review').start()
end

local function move(backwards)
  return function(text)
    local within = MOVES[text == '' and 'file' or text]
    if not within then
      return refuse(('cannot move by %q; give file, project, place or attention'):format(text))
    end
    require('lore.moves').go(within, backwards, 1)
  end
end

local function search(query)
  if query == '' then
    return refuse('give the words to look for, as in :Lore search retry')
  end
  client.execute('search', { uri = project_uri(), query = query }, function(reply)
    local count = reply.total > #reply.records and (' (best %d of %d)'):format(#reply.records, reply.total) or ''
    quickfix.show('search ' .. query .. count, quickfix.of_records(reply.records), 'no note matches')
  end)
end

local function check(text)
  local since, path = text:match('^since=(%S+)%s*(.*)')
  local uri = path_uri(path or text)
  if uri then
    client.execute('check', { uri = uri, since = since }, function(reply)
      quickfix.show('check', vim.tbl_map(quickfix.of_finding, reply.findings), 'no note needs attention')
    end)
  end
end

local function filter_by_prefix(lead, words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

local function complete_path(lead)
  return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(lead, 'file'))
end

local function complete_add(lead, before)
  local _, title = split_options(before, ADD_KEYS)
  return title == '' and filter_by_prefix(lead, ADD_OPTIONS) or {}
end

local function complete_list(lead)
  return vim.list_extend(complete_path(lead), filter_by_prefix(lead, LIST_OPTIONS))
end

local function complete_one_of(words)
  return function(lead, before)
    return before == '' and filter_by_prefix(lead, vim.fn.sort(words)) or {}
  end
end

local SUBCOMMANDS = {
  accept = { run = notes.plain('accept', 'accepted %s') },
  add = { run = add, complete = complete_add },
  also = { run = notes.add_place },
  check = { run = check, complete = complete_path },
  forbid = { run = notes.rule('forbid') },
  forget = { run = notes.plain('forget') },
  list = { run = list, complete = complete_list },
  next = { run = move(false), complete = complete_one_of(vim.tbl_keys(MOVES)) },
  open = { run = notes.plain('open') },
  previous = { run = move(true), complete = complete_one_of(vim.tbl_keys(MOVES)) },
  reattach = { run = notes.reattach },
  reopen = { run = notes.plain('reopen', 'reopened %s') },
  require = { run = notes.rule('require') },
  resolve = { run = notes.plain('resolve', 'resolved %s') },
  review = { run = review },
  scan = { run = scan },
  search = { run = search },
  share = { run = notes.plain('share', 'shared %s') },
  type = { run = notes.set_type, complete = complete_one_of(TYPES) },
  unshare = { run = notes.plain('unshare', 'made %s personal') },
  verify = { run = notes.verify },
}
local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

function M.run(call)
  local name, text = vim.trim(call.args):match('^(%S*)%s*(.*)')
  if not SUBCOMMANDS[name] then
    return refuse('use :Lore with one of ' .. table.concat(NAMES, ', '))
  end
  SUBCOMMANDS[name].run(text, call)
end

function M.complete(lead, line, position)
  local name, before = line:sub(1, position - #lead):match('L%l*%s+(%S+)%s+(.*)')
  if not name then
    return filter_by_prefix(lead, NAMES)
  end
  local complete = vim.tbl_get(SUBCOMMANDS, name, 'complete')
  return complete and complete(lead, before) or {}
end

return M

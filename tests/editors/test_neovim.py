import re
import subprocess
from pathlib import Path
from typing import get_args

import pytest

from lore_ls.notes.model import NoteType, Scope
from tests.editors.shop import EDITORS, check_the_day, environment, stock
from tests.lsp.editor import note
from tests.scratch import program

PLUGIN = EDITORS / "neovim"


@pytest.fixture
def nvim(repo, tmp_path):
    """Runs Lua in a Neovim that has the plugin on its path, and returns what that wrote."""
    stock(repo)

    def run(lua, **variables):
        script = tmp_path / "script.lua"
        script.write_text(f"dofile(arg[1]) vim.opt.rtp:append(arg[2])\n{lua}\nio.stdout:write('.')", encoding="utf-8")
        words = Path(__file__).with_name("neovim.lua")
        done = subprocess.run(
            [program("nvim"), "--clean", "--headless", "-n", "-l", script, words, PLUGIN],
            cwd=repo.root,
            env=environment(**variables),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        assert (done.returncode, done.stdout[-1:]) == (0, "."), done.stderr
        assert not re.search("traceback|HANDLER_ERROR", done.stderr), done.stderr
        return done.stdout[:-1]

    return run


def test_a_note_is_written_followed_warned_of_and_verified(nvim, repo):
    nvim("""
        require('lore').setup()
        vim.cmd.edit('pay.py')
        expect(drawn, { '5 Keep the retries' })
        keys('ggO# é😀<CR># two<Esc>')
        expect(drawn, { '7 Keep the retries' })

        keys('15G:Lore add scope=team type=warning Cancel by "number" | not id<CR>')
        expect(drawn, { '7 Keep the retries', '15 Cancel by "number" | not id' })
        keys('A.strip()<Esc>')
        expect(severities, { 'INFO', 'WARN' })
        assert_holds(drawn()[2], 'the code has changed')
        vim.cmd('write | Lore check')
        expect(function() return #quickfix() end, 1)
        assert_holds(quickfix()[1], 'pay.py:15 ')

        keys('<CR>:Lore verify<CR>')
        expect(severities, { 'INFO', 'INFO' })
        vim.cmd('Lore check')
        expect(last_said, 'lore: no note needs attention')
        expect(quickfix, {})
        vim.cmd('7Lore resolve')
        expect(drawn, { '15 Cancel by "number" | not id' })
    """)
    assert [(one["line"], one["scope"], one["status"], one["freshness"]) for one in repo.json("list")] == [
        (7, "team", "resolved", "fresh"),
        (15, "team", "open", "fresh"),
    ]


def test_a_broken_rule_is_listed_and_only_a_person_is_asked_for_a_reason(nvim, repo):
    note(repo, "pay.py", "def refund", title="No printing", forbid=["print("])
    repo.commit()
    nvim("""
        require('lore').setup()
        vim.cmd.edit('pay.py')
        keys('13Go    print(1)<Esc>:write<CR>')
        expect(function() return vim.list_contains(severities(), 'ERROR') end, true)
        vim.cmd('Lore check since=HEAD')
        expect(function() return (quickfix()[1] or ''):match('^pay.py:14 No printing') ~= nil end, true)
        vim.cmd.cclose()

        local answers, asked = { nil, '', 'Still three' }, 0
        vim.api.nvim_list_uis = function() return { {} } end
        vim.ui.input = function(_, done)
          asked = asked + 1
          done(answers[asked])
        end
        local function verified()
          return #vim.tbl_filter(function(one) return one:find('verified') ~= nil end, said)
        end
        vim.cmd('5Lore verify')
        expect(verified, 1)
        keys('5G:Lore verify<CR>:Lore verify<CR>:Lore verify<CR>')
        expect(verified, 3)
        assert(asked == 3)
        vim.cmd('5Lore resolve')
        expect(last_said, 'lore: resolved “Keep the retries”')
        vim.cmd('5Lore reopen')
        expect(last_said, 'lore: reopened “Keep the retries”')

        answers[4] = 'It only prints'
        vim.api.nvim_win_set_cursor(0, { 10, 0 })
        vim.lsp.buf.code_action({ apply = true, filter = function(one) return one.title:find('^Verify') end })
        expect(function() return vim.fn.system('grep -rh verified_reason .lore'):find('only prints') ~= nil end, true)
    """)
    assert [one["verified_reason"] for one in repo.json("list")] == ["Still three", "It only prints"]


def test_a_draft_opens_in_a_split_and_a_choice_is_offered_between_notes(nvim, repo):
    nvim("""
        require('lore').setup()
        vim.cmd('edit pay.py | 5Lore add')
        expect(function() return { vim.bo.filetype, vim.fn.winnr('$') } end, { 'markdown', 2 })
        expect(function() return vim.bo.omnifunc end, 'v:lua.vim.lsp.omnifunc')
        vim.cmd.stopinsert()
        keys('AThree is enough<Esc>:wq<CR>')
        expect(function() return #severities() end, 2)

        vim.api.nvim_list_uis = function() return { {} } end
        vim.ui.select = function(notes, options, choose)
          choose(vim.iter(notes):find(function(one) return options.format_item(one) == 'Three is enough' end))
        end
        vim.cmd('%Lore add On the file')
        expect(function() return #severities() end, 3)
        vim.cmd('5Lore open')
        expect(function() return vim.fn.search('^# Three is enough$', 'nw') > 0 end, true)
    """)
    assert {one["title"]: one["line"] for one in repo.json("list")} == {
        "On the file": None,
        "Keep the retries": 5,
        "Three is enough": 5,
    }


def test_a_selection_makes_a_range_and_each_place_is_listed(nvim, repo):
    nvim("""
        require('lore').setup()
        vim.cmd.edit('pay.py')
        keys('11GVjj:Lore add type=warning also=pay.py:1 In step<CR>')
        expect(drawn, { '1 In step', '5 Keep the retries', '11 In step' })
        keys('12Goaudit()<Esc>:write<CR>')
        expect(function() return drawn()[3]:match('Changed: .*') end, 'Changed: pay.py:11-14. Not changed: pay.py:1)')
        vim.cmd('Lore list')
        expect(quickfix, {
          'pay.py:5 Keep the retries (warning)',
          'pay.py:11 In step (warning, place 1 of 2, changed)',
          'pay.py:1 In step (warning, place 2 of 2)',
        })
        assert(vim.fn.getqflist()[2].end_lnum == 14)
        vim.cmd('cclose | 14Lore verify')
        expect(last_said, 'lore: verified “In step”')

        vim.cmd('5,6delete')
        expect(function() return drawn()[2]:find('line is gone') ~= nil end, true)
        local function choose_the_symbol(choices, _, choose)
          choose(choices[#choices], #choices)
        end
        vim.ui.select, vim.fn.inputlist = choose_the_symbol, function(lines) return #lines - 1 end
        vim.cmd('write | 4Lore verify')
        expect(last_said, 'lore: verified “Keep the retries”')
    """)
    assert [(one["line"], one["end_line"], one["freshness"]) for one in repo.json("list")] == [
        (4, None, "fresh"),
        (9, 12, "fresh"),
    ]


def test_a_day_with_notes(nvim, repo):
    """One editor serves every case, since starting it and the server is most of the cost."""
    nvim(Path(__file__).with_name("neovim_day.lua").read_text(encoding="utf-8"))
    check_the_day(repo)


def test_one_server_attaches_to_every_file_and_nothing_else(nvim, repo):
    repo.write("RUNBOOK", "Drain first.\n")
    note(repo, "RUNBOOK", "Drain", title="No file type")
    nvim("""
        local function attached()
          local clients = vim.lsp.get_clients()
          local buffers = #clients == 1 and vim.tbl_keys(clients[1].attached_buffers) or {}
          return vim.fn.sort(vim.tbl_map(vim.fs.basename, vim.tbl_map(vim.api.nvim_buf_get_name, buffers)))
        end
        vim.cmd('edit pay.py')
        vim.diagnostic.config({ virtual_text = true, virtual_lines = true })
        vim.lsp.inlay_hint.enable()
        require('lore').setup()
        require('lore').setup({ settings = { severity = { warning = 'error' } } })
        vim.cmd('help | close | new | close | edit other://host/file | edit RUNBOOK')
        assert(vim.bo.filetype == '')
        expect(drawn, { '1 No file type' })
        expect(severities, { 'ERROR' })
        vim.cmd('edit new.css | enew | write named-later')
        expect(attached, { 'RUNBOOK', 'named-later', 'new.css', 'pay.py' })
        assert(vim.bo[vim.fn.bufnr('new.css')].omnifunc == 'csscomplete#CompleteCSS')

        vim.cmd('buffer pay.py')
        expect(drawn, { '5 Keep the retries' })
        local hints = vim.lsp.buf_request_sync(0, 'textDocument/inlayHint', {
          textDocument = { uri = vim.uri_from_bufnr(0) },
          range = { start = { line = 0, character = 0 }, ['end'] = { line = 9, character = 0 } },
        }, 60000)
        assert(vim.deep_equal(hints[1].result, {}), vim.inspect(hints))

        vim.lsp.get_clients()[1]:stop(true)
        expect(attached, {})
        vim.cmd.edit()
        expect(drawn, { '5 Keep the retries' })
    """)


def test_lists_go_to_the_quickfix_window_before_any_file_is_open(nvim, repo):
    repo.write("my docs/old.py", "def gone():\n    return 1\n")
    lost = note(repo, "my docs/old.py", "def gone", title="Gone", type="todo")
    repo.write("my docs/old.py", "")
    repo.write(".lore/notes/bad.md", "---\npath: [\n---\n# Bad\n")
    nvim(
        r"""
        require('lore').setup()
        vim.cmd('Lore search gateway drops')
        expect(quickfix, { 'pay.py:5 Keep the retries (warning)' })
        assert(vim.bo.buftype == 'quickfix')
        vim.cmd('Lore list')
        expect(function() return #quickfix() end, 3)
        assert(vim.list_contains(quickfix(), vim.env.LOST .. ':1 Gone (todo, lost)'), vim.inspect(quickfix()))
        assert(quickfix()[3]:find('^.lore/notes/bad.md:%d invalid note: '), quickfix()[3])
        vim.cmd('Lore list ' .. vim.fn.getcompletion('Lore list my', 'cmdline')[1])
        expect(function() return #quickfix() end, 2)
        vim.cmd('Lore search zebra')
        expect(last_said, 'lore: no note matches')

        for command, part in pairs({
          ['Lore'] = 'one of accept, add, also',
          ['Lore search'] = 'give the words',
          ['Lore list nowhere'] = 'no file or folder "nowhere"',
          ['Lore add Title'] = 'not a file',
          ['Lore verify'] = 'not a file',
        }) do
          vim.cmd(command)
          assert_holds(last_said(), part)
        end
        vim.cmd('edit pay.py | Lore verify')
        assert_holds(last_said(), 'no note on this line')
        vim.cmd('Lore add type=rumour Title')
        expect(function() return last_said():find('rumour') ~= nil end, true)

        vim.cmd('checkhealth lore')
        expect(function() return text_of(0):find('OK lore%-ls.*OK the server is running') ~= nil end, true)
        """,
        LOST=lost.relative_to(repo.root).as_posix(),
    )


def test_both_hovers_show_beside_jedi(nvim):
    nvim(
        """
        vim.lsp.config('jedi', { cmd = { vim.env.JEDI }, filetypes = { 'python' }, root_markers = { '.git' } })
        vim.lsp.enable('jedi')
        require('lore').setup()
        vim.cmd.edit('pay.py')
        expect(function() return #vim.lsp.get_clients({ bufnr = 0 }) end, 2)
        expect(drawn, { '5 Keep the retries' })
        keys('5G0fgK')
        expect(function() return vim.b.lsp_floating_preview ~= nil end, true)
        local hover = text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
        assert_holds(hover, 'The gateway drops requests.')
        assert_holds(hover, 'class range')
        """,
        JEDI=program("jedi-language-server"),
    )


def test_a_missing_or_broken_server_is_explained(nvim):
    nvim("""
        require('lore').setup({ cmd = { 'no-lore-ls' } })
        vim.cmd('edit pay.py | edit other.py')
        expect(function() return #said end, 1)
        assert_holds(said[1], 'cannot find "no-lore-ls"; install it')
        vim.cmd('checkhealth lore')
        expect(function() return text_of(0):find('ERROR cannot find') ~= nil end, true)

        require('lore').setup({ cmd = { 'git', 'no-such-verb' } })
        vim.cmd('Lore list')
        assert_holds(table.concat(said), 'the server did not start; see :checkhealth lore')
        assert_holds(select(2, pcall(require('lore').setup, { command = {} })), 'no option "command"')
    """)


def test_completion_and_help_cover_every_word(nvim):
    offered = nvim("""
        require('lore').setup()
        local function offers(line)
          return vim.fn.getcompletion(line, 'cmdline')
        end
        for _, name in ipairs(offers('Lore ')) do
          vim.cmd.help(':Lore-' .. name)
          assert_holds(vim.fn.getline('.'), '*:Lore-' .. name .. '*')
        end
        expect(function() return offers('3Lore se') end, { 'search' })
        expect(function() return offers('Lore add scope=team type=w') end, { 'type=warning' })
        expect(function() return offers('Lore add A title ') end, {})
        io.stdout:write(table.concat(offers('Lore add '), ' '))
    """)
    assert set(re.findall(r"type=(\S+)", offered)) == set(get_args(NoteType))
    assert set(re.findall(r"scope=(\S+)", offered)) == set(get_args(Scope))

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.editors.shop import EDITORS, check_the_day, environment, stock
from tests.scratch import missing, program

PACKAGE = EDITORS / "emacs" / "lore-ls.el"
_NO_LIBRARY = 77
# A request that arrived while Emacs exits could not be answered, which eglot takes for an error.
_STOP_LISTENING = "(dolist (process (process-list)) (set-process-filter process #'ignore))"


def batch(*arguments, **options):
    command = [program("emacs"), "--batch", *arguments]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=300, check=False, **options
    )


def check_the_basics(repo):
    notes = repo.json("list")
    assert [(one["line"], one["end_line"], one["type"], one["scope"]) for one in notes] == [
        (7, None, "warning", "team"),
        (13, 14, "note", "personal"),
        (15, None, "todo", "team"),
    ]
    assert [notes[0][key] for key in ("status", "verified_reason")] == ["open", "Still three"]


@pytest.fixture
def emacs(repo, tmp_path):
    """Runs Lisp in an Emacs that has loaded the package, and then the client."""
    stock(repo)

    def run(client, lisp, check=check_the_basics):
        script = tmp_path / "script.el"
        start = (
            f";; -*- lexical-binding: t; coding: utf-8 -*-\n(or (require '{client} nil t) (kill-emacs {_NO_LIBRARY}))"
        )
        script.write_text(start + lisp + _STOP_LISTENING, encoding="utf-8")
        words = Path(__file__).with_name("emacs.el")
        env = environment(JEDI=program("jedi-language-server"))
        done = batch("-L", PACKAGE.parent, "-l", words, "-l", script, cwd=repo.root, env=env)
        if done.returncode == _NO_LIBRARY:
            missing(client)
        assert done.returncode == 0, done.stderr[-3000:]
        check(repo)

    return run


def test_the_package_compiles_without_a_warning(tmp_path):
    copies = [shutil.copy(file, tmp_path) for file in PACKAGE.parent.glob("*.el")]
    checkdoc = '(mapc (function checkdoc-file) (file-expand-wildcards "*.el"))'
    done = batch("-Q", "-L", ".", "--eval", checkdoc, "-f", "batch-byte-compile", *copies, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "lore-ls.elc").exists()


def test_a_uri_names_its_file_on_windows():
    lisp = """
        (pcase-dolist (`(,remote ,uri) '((nil "file:///c%3A/a%20b.py") (nil "file://disk/share/a.py")
                                         (nil "file://///disk/share/a.py") ("/ssh:box:" "file:///src/a.py")))
          (cl-letf ((system-type 'windows-nt) ((symbol-function 'file-remote-p) (lambda (_) remote)))
            (princ (concat (lore-ls--file uri) "\\n"))))
        """
    done = batch("-Q", "-l", PACKAGE.with_name("lore-ls-client.el"), "--eval", lisp.strip())
    wanted = ["c:/a b.py", "//disk/share/a.py", "//disk/share/a.py", "/ssh:box:/src/a.py"]
    assert done.stdout.splitlines() == wanted, done.stderr


def test_eglot_gives_up_its_usual_server_only_when_asked(emacs):
    emacs(
        "eglot",
        """
        (setq eglot-sync-connect t eglot-connect-timeout 60 lore-ls-settings '(:severity (:warning "error")))
        (push `(python-mode ,(getenv "JEDI")) eglot-server-programs)
        (find-file "pay.py")
        (call-interactively #'eglot)
        (let ((jedi (eglot-current-server)))
          (lore-ls-eglot)
          (cl-assert (and jedi (eq jedi (eglot-current-server)))))
        (cl-assert (eq 'refused (condition-case nil (lore-ls-add "No") (user-error 'refused))))

        (cl-letf (((symbol-function 'y-or-n-p) #'always))
          (call-interactively #'lore-ls-eglot))
        (edit-and-add)
        (go-to "for attempt")
        (expect (lambda () (mapcar #'flymake-diagnostic-type (flymake-diagnostics (point)))) '(eglot-error))

        (add-hook 'text-mode-hook #'lore-ls-eglot)
        (with-temp-buffer (text-mode))
        (find-file "new.txt")
        (expect (lambda () (and (eglot-managed-p) (lore-ls--eglot-server) t)) t)
        """,
    )


def test_lsp_mode_runs_it_beside_the_usual_server(emacs):
    emacs(
        "lsp-mode",
        """
        (setq lsp-auto-guess-root t lsp-diagnostics-provider :flymake lsp-response-timeout 60
              lsp-client-packages nil lsp-enable-snippet nil lsp-completion-provider :none)
        (lsp-register-client
         (make-lsp-client :server-id 'jedi :major-modes '(python-mode)
                          :new-connection (lsp-stdio-connection (getenv "JEDI"))))
        (find-file "pay.py")
        (lsp)
        (expect (lambda () (mapcar #'lsp--workspace-status (lsp-workspaces))) '(initialized initialized))
        (edit-and-add)
        (go-to "range")
        (let ((hover (format "%S" (lsp-request "textDocument/hover" (lsp--text-document-position-params)))))
          (cl-assert (string-search "The gateway drops requests." hover) t)
          (cl-assert (string-search "class range" hover) t))
        """,
    )


_STARTS = {
    "eglot": "(setq eglot-sync-connect t eglot-connect-timeout 60) (add-hook 'python-mode-hook #'lore-ls-eglot)",
    "lsp-mode": """
        (setq lsp-auto-guess-root t lsp-diagnostics-provider :flymake lsp-client-packages nil
              lsp-enable-snippet nil lsp-completion-provider :none lsp-headerline-breadcrumb-enable nil)
        (add-hook 'python-mode-hook #'lsp)
    """,
}


@pytest.mark.parametrize("client", _STARTS)
def test_a_busy_emacs_keeps_the_diagnostics_that_come_with_a_reply(emacs, client):
    emacs(
        client,
        _STARTS[client]
        + """
        (find-file "pay.py")
        ;; `call-process` reads no other process's output, so what the server sends meanwhile is read at once.
        (advice-add 'process-send-string :after
                    (lambda (_ text) (when (string-search "lore-ls.add" text) (call-process "sleep" nil nil nil "1"))))
        ;; The reply to any later request would bring out what was left unread.
        (advice-add 'lore-ls--catch-up :override #'ignore)
        (edit-and-add)
        (cl-assert (string-search "absent" (condition-case failure (lore-ls--request "verify" :note "absent")
                                             (user-error (cadr failure))))
                   t)
        """,
    )


@pytest.mark.parametrize("client", _STARTS)
def test_a_day_with_notes(emacs, client):
    """One editor serves every case, since starting it and the server is most of the cost."""
    day = Path(__file__).with_name("emacs_day.el").read_text(encoding="utf-8")
    emacs(client, _STARTS[client] + day, check_the_day)

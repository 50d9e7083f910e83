;;; lore-ls.el --- Notes that stay attached to code  -*- lexical-binding: t -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: languages, tools
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The client for the language server lore-ls.
;;
;; With lsp-mode, loading this file is enough: lore-ls then runs beside
;; each buffer's usual server.
;;
;; Eglot runs one server per buffer, so there lore-ls takes the place of the
;; usual one.  Start it with `lore-ls-eglot', by hand or from a mode's hook.
;;
;; With either, `lore-ls-mode' comes on with the server.  It shows titles and
;; ranges, counts the notes that need attention in the mode line, and has the
;; commands of `lore-ls-command-map' under C-c ".

;;; Code:

(require 'lore-ls-notes)

(declare-function eglot "ext:eglot")
(declare-function eglot-current-server "ext:eglot")
(declare-function eglot-shutdown "ext:eglot")
(declare-function eglot--signal-textDocument/didClose "ext:eglot")
(declare-function eglot--signal-textDocument/didOpen "ext:eglot")
(declare-function lsp--on-diagnostics "ext:lsp-mode" t t)
(declare-function lsp-register-client "ext:lsp-mode")
(declare-function lsp-stdio-connection "ext:lsp-mode")
(declare-function make-lsp-client "ext:lsp-mode" t t)
(defvar eglot-server-programs)

(defcustom lore-ls-command '("lore-ls" "serve")
  "The program that runs the server, and its arguments."
  :type '(repeat string)
  :risky t
  :group 'lore-ls)

(defcustom lore-ls-settings nil
  "The server's settings, which it reads when it starts.
For example (:severity (:todo \"hint\") :inlayHints :json-false)."
  :type 'plist
  :group 'lore-ls)

(defun lore-ls--options ()
  "The server's initialization options."
  `(:notifyNotesChanged t ,@lore-ls-settings))

;;;; Keys and the mode line

(defvar lore-ls-move-map
  (let ((map (make-sparse-keymap)))
    (pcase-dolist (`(,key . ,command)
                   '(("n" . lore-ls-next) ("p" . lore-ls-previous) ("N" . lore-ls-next-in-project)
                     ("P" . lore-ls-previous-in-project) ("j" . lore-ls-next-place)))
      (define-key map key command)
      (put command 'repeat-map 'lore-ls-move-map))
    map)
  "The keys that move between notes.  Under `repeat-mode' they repeat.")

(defvar lore-ls-command-map
  (let ((map (copy-keymap lore-ls-move-map)))
    (pcase-dolist (`(,key . ,command)
                   '(("c" . lore-ls-add) ("+" . lore-ls-add-place) ("a" . lore-ls-reattach) ("o" . lore-ls-open)
                     ("v" . lore-ls-verify) ("r" . lore-ls-resolve) ("t" . lore-ls-set-type) ("s" . lore-ls-share)
                     ("R" . lore-ls-require) ("F" . lore-ls-forbid) ("l" . lore-ls-list) ("w" . lore-ls-review)))
      (define-key map key command))
    map)
  "The commands for notes, to be bound to a prefix key.")

(defvar lore-ls-mode)

(defvar lore-ls-mode-map
  (let ((map (make-sparse-keymap))
        (prefix (kbd "C-c \"")))
    ;; A minor mode's key would otherwise hide the user's own.
    (define-key map prefix
      `(menu-item "" ,lore-ls-command-map
                  :filter ,(lambda (commands)
                             (let ((lore-ls-mode nil))
                               (and (not (key-binding prefix)) commands)))))
    map))

(defvar lore-ls--attention (make-hash-table :test #'eq :weakness 'key)
  "For each connection, how many notes need attention.")

(defvar-local lore-ls--opened-as nil
  "The file name under which the server knows this buffer.")

(defun lore-ls-attention ()
  "How many notes of this buffer's project need attention.  This never waits."
  (gethash lore-ls--origin lore-ls--attention 0))

(defun lore-ls--lighter ()
  "The text of `lore-ls-mode' in the mode line."
  (let ((count (lore-ls-attention)))
    (if (zerop count) " Lore" (list " Lore:" (propertize (number-to-string count) 'face 'warning)))))

(define-minor-mode lore-ls-mode
  "Show notes in this buffer, and give keys to the commands for them.
It comes on in each buffer that lore-ls serves.

\\{lore-ls-command-map}"
  :lighter (:eval (lore-ls--lighter))
  :group 'lore-ls
  (if lore-ls-mode
      (add-hook 'change-major-mode-hook #'lore-ls--erase nil t)
    (lore-ls--erase)))

;;;; What the server tells

(defconst lore-ls--pause 0.2
  "Seconds for which changes are gathered, so that a burst costs one request.")

(defvar lore-ls--due nil
  "The connections that have told of a change within the last pause.")

(defun lore-ls--catch-up (connection)
  "Bring every view of the notes of CONNECTION up to date."
  (setq lore-ls--due (delq connection lore-ls--due))
  (lore-ls--reload-notes)
  (lore-ls--poll connection "review" '(:limit 0)
                 (lambda (reply)
                   (puthash connection (plist-get reply :total) lore-ls--attention)
                   (force-mode-line-update t)))
  (run-hooks 'lore-ls-notes-changed-hook))

(defun lore-ls--on-change (connection &rest _)
  "Catch up with CONNECTION soon."
  (unless (memq connection lore-ls--due)
    (push connection lore-ls--due)
    (run-with-timer lore-ls--pause nil #'lore-ls--catch-up connection)))

(defun lore-ls--on-move (connection params)
  "Follow the note of CONNECTION that PARAMS say has moved."
  (let ((move (lore-ls--plain params)))
    (lore-ls--note-moved (plist-get move :from) (plist-get move :to)))
  (lore-ls--on-change connection))

(defun lore-ls--on-diagnostics (params)
  "Draw the diagnostics in PARAMS."
  (let* ((params (lore-ls--plain params))
         (buffer (find-buffer-visiting (lore-ls--file (plist-get params :uri)))))
    (when (and buffer (buffer-local-value 'lore-ls-mode buffer))
      (with-current-buffer buffer
        (lore-ls--draw (plist-get params :diagnostics))))))

(defun lore-ls--follow-client ()
  "Have `lore-ls-mode' on just while lore-ls serves this buffer."
  (let ((connection (lore-ls--attached)))
    (when connection
      (setq lore-ls--origin connection lore-ls--opened-as buffer-file-name)
      (lore-ls--on-change connection))
    (unless (eq lore-ls-mode (and connection t))
      (lore-ls-mode (if connection 1 -1)))))

(add-hook 'find-file-hook #'lore-ls--adopt-note)

;;;; Eglot

(cl-defmethod eglot-handle-notification (server (_method (eql lore-ls/notesChanged)) &rest _)
  "Catch up with the notes of SERVER."
  (lore-ls--on-change server))

(cl-defmethod eglot-handle-notification (server (_method (eql lore-ls/noteMoved)) &rest params)
  "Follow the note of SERVER that PARAMS say has moved."
  (lore-ls--on-move server params))

(cl-defmethod eglot-handle-notification :extra "lore-ls" :after
  (server (_method (eql textDocument/publishDiagnostics)) &rest params)
  "Draw the diagnostics in PARAMS, if SERVER is lore-ls."
  (when (lore-ls--ours-p server)
    (lore-ls--on-diagnostics params)))

(defun lore-ls--eglot-renamed ()
  "Tell lore-ls of this buffer's new file name, as older Eglots do not."
  (when (and lore-ls-mode (lore-ls--eglot-p (lore-ls--attached))
             (not (equal lore-ls--opened-as buffer-file-name)))
    (let ((buffer-file-name lore-ls--opened-as))
      (eglot--signal-textDocument/didClose))
    (setq lore-ls--opened-as buffer-file-name)
    (eglot--signal-textDocument/didOpen)))

(add-hook 'eglot-managed-mode-hook #'lore-ls--follow-client)
(add-hook 'after-set-visited-file-name-hook #'lore-ls--eglot-renamed)

(defun lore-ls--eglot-start ()
  "Start lore-ls for this major mode in this project."
  (unless (executable-find (car lore-ls-command))
    (user-error "Cannot find %s; install lore-ls, or set `lore-ls-command'"
                (car lore-ls-command)))
  ;; A lasting entry for every mode would take buffers from their usual servers.
  (let ((eglot-server-programs
         `((,major-mode ,@lore-ls-command :initializationOptions ,(lore-ls--options))))
        (current-prefix-arg nil))
    (call-interactively #'eglot)))

;;;###autoload
(defun lore-ls-eglot (&optional interactive)
  "Run lore-ls under Eglot, for this major mode in this project.
Eglot runs one server per buffer.  If another is running, an
INTERACTIVE call offers to stop it, and a call from a hook leaves it."
  (interactive '(t))
  (require 'eglot)
  (cond ((not buffer-file-name)
         (when interactive (user-error "This buffer is not visiting a file")))
        ((lore-ls--eglot-server))
        ((not (eglot-current-server)) (lore-ls--eglot-start))
        ((and interactive
              (y-or-n-p "Eglot runs one server per buffer.  Stop the current one? "))
         (eglot-shutdown (eglot-current-server))
         (lore-ls--eglot-start))))

;;;; lsp-mode

(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client
    :server-id 'lore-ls
    :add-on? t
    :new-connection (lsp-stdio-connection (lambda () lore-ls-command))
    :activation-fn (lambda (file _mode) file)
    :initialization-options #'lore-ls--options
    :notification-handlers
    (let ((handlers (make-hash-table :test #'equal)))
      (puthash "lore-ls/notesChanged" #'lore-ls--on-change handlers)
      (puthash "lore-ls/noteMoved" #'lore-ls--on-move handlers)
      (puthash "textDocument/publishDiagnostics"
               (lambda (workspace params)
                 (lsp--on-diagnostics workspace params)
                 (lore-ls--on-diagnostics params))
               handlers)
      handlers))))

(add-hook 'lsp-after-open-hook #'lore-ls--follow-client)
(add-hook 'lsp-managed-mode-hook #'lore-ls--follow-client)

(provide 'lore-ls)
;;; lore-ls.el ends here

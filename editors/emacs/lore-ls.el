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
;; With either, `lore-ls-add' writes a note on the current line, or on the
;; lines of the region.  `lore-ls-verify' and `lore-ls-reopen' act on the note
;; of the current line.

;;; Code:

(declare-function eglot "ext:eglot")
(declare-function eglot-current-server "ext:eglot")
(declare-function eglot-shutdown "ext:eglot")
(declare-function eglot--server-info "ext:eglot" t t)
(declare-function eglot--signal-textDocument/didChange "ext:eglot")
(declare-function eglot--TextDocumentIdentifier "ext:eglot")
(declare-function jsonrpc-request "jsonrpc")
(declare-function lsp-find-workspace "ext:lsp-mode")
(declare-function lsp-register-client "ext:lsp-mode")
(declare-function lsp-request "ext:lsp-mode")
(declare-function lsp-stdio-connection "ext:lsp-mode")
(declare-function lsp-text-document-identifier "ext:lsp-mode")
(declare-function make-lsp-client "ext:lsp-mode" t t)
(defvar eglot-server-programs)
(defvar lsp--cur-workspace)

(defgroup lore-ls nil
  "Notes that stay attached to code."
  :group 'tools)

(defcustom lore-ls-command '("lore-ls" "serve")
  "The program that runs the server, and its arguments."
  :type '(repeat string)
  :risky t)

(defcustom lore-ls-settings nil
  "The server's settings, which it reads when it starts.
For example (:severity (:todo \"hint\") :inlayHints :json-false)."
  :type 'plist)

;;;; Eglot

(defun lore-ls--eglot-server ()
  "The Eglot server of this buffer, if that is lore-ls."
  (let ((server (and (featurep 'eglot) (eglot-current-server))))
    (and server
         (equal (plist-get (eglot--server-info server) :name) "lore-ls")
         server)))

(defun lore-ls--eglot-start ()
  "Start lore-ls for this major mode in this project."
  (unless (executable-find (car lore-ls-command))
    (user-error "Cannot find %s; install lore-ls, or set `lore-ls-command'"
                (car lore-ls-command)))
  ;; A lasting entry for every mode would take buffers from their usual servers.
  (let ((eglot-server-programs
         `((,major-mode ,@lore-ls-command
                        ,@(and lore-ls-settings
                               `(:initializationOptions ,lore-ls-settings)))))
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
    :initialization-options (lambda () lore-ls-settings))))

;;;; Writing a note

(defun lore-ls--sender ()
  "Return a function of a server command and its arguments, for this file."
  (let ((workspace (and (bound-and-true-p lsp-managed-mode)
                        (lsp-find-workspace 'lore-ls buffer-file-name)))
        (server (lore-ls--eglot-server)))
    (unless (and buffer-file-name (or workspace server))
      (user-error "Start lore-ls in this file first, with `lore-ls-eglot' or `lsp'"))
    (lambda (command arguments)
      (let* ((file (if workspace
                       (lsp-text-document-identifier)
                     (eglot--TextDocumentIdentifier)))
             (request `(:command ,command
                        :arguments [(:uri ,(plist-get file :uri) ,@arguments)])))
        (if workspace
            (let ((lsp--cur-workspace workspace))
              (lsp-request "workspace/executeCommand" request))
          (eglot--signal-textDocument/didChange)
          (jsonrpc-request server :workspace/executeCommand request))))))

(defun lore-ls--lines ()
  "The lines of the active region, or else this line, as a command's arguments.
A region that ends at the start of a line leaves that line out."
  (let* ((start (if (use-region-p) (region-beginning) (point)))
         (end (if (use-region-p) (max start (1- (region-end))) start))
         (first (line-number-at-pos start t))
         (last (line-number-at-pos end t)))
    `(:line ,first ,@(and (> last first) `(:endLine ,last)))))

;;;###autoload
(defun lore-ls-add (title &optional scope type)
  "Write a note with TITLE on the current line, or on the region's lines.
It is a personal, plain note.  With a prefix argument, ask for its
SCOPE and TYPE."
  (interactive
   (progn
     ;; Refuse before the user has typed anything.
     (lore-ls--sender)
     (cons (read-string "Note: ")
           (and current-prefix-arg
                (list (completing-read "Scope: " '("personal" "team" "user")
                                       nil t nil nil "team")
                      (completing-read "Type: " '("note" "warning" "ai-instruction" "todo" "doc")
                                       nil t nil nil "note"))))))
  (funcall (lore-ls--sender) "lore-ls.add"
           `(,@(lore-ls--lines)
             :title ,title
             :scope ,(or scope "personal")
             :type ,(or type "note")))
  (deactivate-mark)
  (message "Added the note “%s”" title))

;;;; Acting on a note

(defun lore-ls--get (object key)
  "Return the value in the JSON OBJECT of the keyword KEY, for either client."
  (if (hash-table-p object)
      (gethash (substring (symbol-name key) 1) object)
    (plist-get object key)))

(defun lore-ls--choose-note (status)
  "The id of the note on this line that has STATUS.  Ask if there are several."
  (let* ((reply (funcall (lore-ls--sender) "lore-ls.hover"
                         `(:line ,(line-number-at-pos nil t))))
         (notes
          (mapcan (lambda (part)
                    (let ((record (lore-ls--get part :record)))
                      (and (equal (lore-ls--get record :status) status)
                           (list (cons (format "%s (%s)"
                                               (lore-ls--get record :title)
                                               (lore-ls--get record :id))
                                       (lore-ls--get record :id))))))
                  (lore-ls--get reply :parts))))
    (cond ((null notes) (user-error "There is no %s note on this line" status))
          ((cdr notes) (cdr (assoc (completing-read "Note: " notes nil t) notes)))
          (t (cdar notes)))))

;;;###autoload
(defun lore-ls-verify (&optional id reason)
  "Confirm the note ID, by default this line's, for the code as it is.
REASON says why it still holds.  An interactive call asks for it,
and takes an empty answer for none."
  (interactive
   (list (lore-ls--choose-note "open")
         (read-string "Why does it still hold? (optional) ")))
  (let ((record (funcall (lore-ls--sender) "lore-ls.verify"
                         `(:note ,(or id (lore-ls--choose-note "open"))
                           ,@(and reason `(:reason ,reason))))))
    (message "Verified “%s”" (lore-ls--get record :title))))

;;;###autoload
(defun lore-ls-reopen (&optional id)
  "Open the resolved note ID again, by default this line's."
  (interactive)
  (let ((record (funcall (lore-ls--sender) "lore-ls.reopen"
                         `(:note ,(or id (lore-ls--choose-note "resolved"))))))
    (message "Reopened “%s”" (lore-ls--get record :title))))

(provide 'lore-ls)
;;; lore-ls.el ends here

;;; lore-ls-client.el --- Talk to lore-ls through Eglot or lsp-mode  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The rest of the package does not know which client is in use.  A
;; connection is an Eglot server or an lsp-mode workspace, and a reply is
;; made of plists and lists whichever of them parsed it.

;;; Code:

(require 'cl-lib)
(require 'seq)
(require 'subr-x)
(require 'url-util)

(declare-function eglot-current-server "ext:eglot")
(declare-function eglot--current-project "ext:eglot")
(declare-function eglot--maybe-activate-editing-mode "ext:eglot")
(declare-function eglot--pos-to-lsp-position "ext:eglot")
(declare-function eglot--server-info "ext:eglot" t t)
(declare-function eglot--signal-textDocument/didChange "ext:eglot")
(declare-function eglot--TextDocumentIdentifier "ext:eglot")
(declare-function jsonrpc-async-request "jsonrpc")
(declare-function jsonrpc-running-p "jsonrpc")
(declare-function lsp "ext:lsp-mode")
(declare-function lsp--point-to-position "ext:lsp-mode")
(declare-function lsp--workspace-buffers "ext:lsp-mode" t t)
(declare-function lsp--workspace-status "ext:lsp-mode" t t)
(declare-function lsp-find-workspace "ext:lsp-mode")
(declare-function lsp-request-async "ext:lsp-mode")
(declare-function lsp-text-document-identifier "ext:lsp-mode")
(defvar eglot--cached-server)
(defvar eglot--servers-by-project)
(defvar lsp--cur-workspace)
(defvar lsp-enabled-clients)

(defgroup lore-ls nil
  "Notes that stay attached to code."
  :group 'tools)

(defconst lore-ls--patience 600
  "Seconds to wait for a reply.  The server may be indexing, or asking the user.")

(defvar-local lore-ls--origin nil
  "The connection that this buffer was shown from, if it has none of its own.")

;;;; Finding the server

(defun lore-ls--eglot-p (connection)
  "Whether CONNECTION is Eglot's."
  (and (featurep 'eglot) (cl-typep connection (intern "eglot-lsp-server"))))

(defun lore-ls--ours-p (server)
  "Whether the Eglot SERVER is lore-ls."
  (equal (plist-get (eglot--server-info server) :name) "lore-ls"))

(defun lore-ls--eglot-server ()
  "The Eglot server of this buffer, if that is lore-ls."
  (let ((server (and (featurep 'eglot) (eglot-current-server))))
    (and server (lore-ls--ours-p server) server)))

(defun lore-ls--attached ()
  "The connection that is told of the edits in this buffer, if there is one."
  (and buffer-file-name
       (or (and (bound-and-true-p lsp-managed-mode)
                (let ((workspace (lsp-find-workspace 'lore-ls buffer-file-name)))
                  (and workspace (memq (current-buffer) (lsp--workspace-buffers workspace)) workspace)))
           (and (bound-and-true-p eglot--managed-mode) (lore-ls--eglot-server)))))

(defun lore-ls--running-p (connection)
  "Whether CONNECTION can take a request."
  (and connection
       (if (lore-ls--eglot-p connection)
           (jsonrpc-running-p connection)
         (eq (lsp--workspace-status connection) 'initialized))))

(defun lore-ls--find-connection ()
  "The connection of this buffer, or else any in its project."
  (seq-find #'lore-ls--running-p
            (append (list (lore-ls--attached) lore-ls--origin)
                    (and (featurep 'lsp-mode)
                         (list (lsp-find-workspace
                                'lore-ls (or buffer-file-name (expand-file-name default-directory)))))
                    (and (featurep 'eglot)
                         (seq-filter #'lore-ls--ours-p
                                     (gethash (eglot--current-project) eglot--servers-by-project))))))

(defun lore-ls--connection ()
  "The connection to use in this buffer.  It is an error if there is none."
  (or (lore-ls--find-connection)
      (user-error "Start lore-ls in this file first, with `lore-ls-eglot' or `lsp'")))

(defun lore-ls--attach (connection)
  "Have CONNECTION serve this note's buffer, unless a server does."
  (cond ((not (lore-ls--eglot-p connection))
         (when (and (not (bound-and-true-p lsp-managed-mode))
                    (eq connection (lsp-find-workspace 'lore-ls buffer-file-name)))
           (let ((lsp-enabled-clients '(lore-ls)))
             (lsp))))
        ;; Eglot gives a server the buffers of one major mode, and a note is Markdown.
        ((not (eglot-current-server))
         (setq eglot--cached-server connection)
         (eglot--maybe-activate-editing-mode))))

;;;; Requests

(defun lore-ls--plain (json)
  "Convert JSON from either client to plists and lists."
  (cond ((hash-table-p json)
         (cl-loop for key being the hash-keys of json using (hash-values value)
                  append (list (intern (concat ":" key)) (lore-ls--plain value))))
        ((or (vectorp json) (consp json)) (mapcar #'lore-ls--plain json))
        ((eq json :json-false) nil)
        (t json)))

(defun lore-ls--send (connection verb arguments succeed fail)
  "Ask CONNECTION to run the command VERB with ARGUMENTS, less the nil ones.
Later, SUCCEED is called with the reply or FAIL with the error."
  (let ((params (list :command (concat "lore-ls." verb)
                      :arguments (vector (cl-loop for (key value) on arguments by #'cddr
                                                  when value append (list key value))))))
    (if (lore-ls--eglot-p connection)
        (jsonrpc-async-request connection :workspace/executeCommand params :success-fn succeed
                               :error-fn fail :timeout lore-ls--patience :timeout-fn #'ignore)
      (let ((lsp--cur-workspace connection))
        (lsp-request-async "workspace/executeCommand" params succeed :mode 'detached :error-handler fail)))))

(defun lore-ls--request (verb &rest arguments)
  "Return the reply of the server's command VERB to the plist ARGUMENTS."
  ;; Each client's own way to wait neglects the messages that are read together with the reply.
  (let ((connection (lore-ls--connection))
        (deadline (+ (float-time) lore-ls--patience))
        replies failure)
    (when (and (lore-ls--eglot-p connection) (lore-ls--attached))
      (eglot--signal-textDocument/didChange))
    (lore-ls--send connection verb arguments
                   (lambda (reply) (push reply replies))
                   (lambda (cause) (setq failure (lore-ls--plain cause))))
    (while (not (or replies failure))
      (when (> (float-time) deadline)
        (user-error "The lore-ls server did not answer within %s seconds" lore-ls--patience))
      (accept-process-output nil 0.01))
    (when failure
      (user-error "%s" (plist-get (if (keywordp (car failure)) failure (car failure)) :message)))
    (lore-ls--plain (car replies))))

(defun lore-ls--poll (connection verb arguments done)
  "Ask CONNECTION for VERB with ARGUMENTS, and call DONE with the reply later.
A failure is not shown, since the user did not ask."
  (when (lore-ls--running-p connection)
    (lore-ls--send connection verb arguments (lambda (reply) (funcall done (lore-ls--plain reply))) #'ignore)))

;;;; Files and positions

(defun lore-ls--file (uri)
  "The name of the file at URI."
  (let ((path (decode-coding-string (url-unhex-string (string-remove-prefix "file://" uri)) 'utf-8))
        (remote (file-remote-p default-directory)))
    (cond (remote (concat remote path))
          ((not (eq system-type 'windows-nt)) path)
          ((string-prefix-p "/" path) (substring path 1))
          ;; The URI's host is the server of a network share.
          (t (concat "//" path)))))

(defun lore-ls--uri ()
  "The URI of this buffer's file, or else of its folder."
  (let ((connection (lore-ls--connection))
        (buffer-file-name (or buffer-file-name (expand-file-name default-directory))))
    (plist-get (if (lore-ls--eglot-p connection)
                   (eglot--TextDocumentIdentifier)
                 (lsp-text-document-identifier))
               :uri)))

(defun lore-ls--selection (start end)
  "The text from START to END as a command's arguments."
  (let ((position (if (lore-ls--eglot-p (lore-ls--attached))
                      #'eglot--pos-to-lsp-position
                    #'lsp--point-to-position)))
    `(:uri ,(lore-ls--uri) :selection (:start ,(funcall position start) :end ,(funcall position end)))))

(defun lore-ls--require-attached ()
  "Refuse unless the server has this buffer's text."
  (unless (lore-ls--attached)
    (user-error "Start lore-ls in this file first, with `lore-ls-eglot' or `lsp'")))

(defun lore-ls--line ()
  "This line as a command's arguments."
  (unless buffer-file-name
    (user-error "This buffer is not visiting a file"))
  `(:uri ,(lore-ls--uri) :line ,(line-number-at-pos nil t)))

(defun lore-ls--place ()
  "The active region, or else this line, as a command's arguments."
  (when (buffer-modified-p)
    (lore-ls--require-attached))
  (cond ((not (use-region-p)) (lore-ls--line))
        ((lore-ls--attached) (lore-ls--selection (region-beginning) (region-end)))
        (t (save-excursion
             (let ((last (line-number-at-pos (1- (region-end)) t)))
               (goto-char (region-beginning))
               `(,@(lore-ls--line) :endLine ,last))))))

(provide 'lore-ls-client)
;;; lore-ls-client.el ends here

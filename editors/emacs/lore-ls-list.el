;;; lore-ls-list.el --- The list of a project's notes  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `lore-ls-list' shows the notes by state or by file.  The list keeps
;; itself current, and follows the file that is being edited.

;;; Code:

(require 'lore-ls-buffers)
(require 'tabulated-list)

(defconst lore-ls--types '("note" "warning" "ai-instruction" "todo" "doc"))
(defconst lore-ls--list-buffer "*Lore notes*")

(defvar-local lore-ls--list-grouping "state")
(defvar-local lore-ls--list-types nil)
(defvar-local lore-ls--list-text nil)
(defvar-local lore-ls--list-is-stale nil "Whether notes changed while the list was out of view.")

(defvar lore-ls-list-mode-map
  (let ((map (make-sparse-keymap)))
    (pcase-dolist (`(,key . ,command)
                   '(("RET" . lore-ls-list-visit) ("b" . lore-ls-list-regroup) ("/" . lore-ls-list-filter-text)
                     ("T" . lore-ls-list-filter-types) ("o" . lore-ls-open) ("v" . lore-ls-verify)
                     ("r" . lore-ls-resolve) ("t" . lore-ls-set-type) ("s" . lore-ls-share)
                     ("y" . lore-ls-accept) ("w" . lore-ls-review) ("S" . lore-ls-scan)))
      (define-key map (kbd key) command))
    map))

(define-derived-mode lore-ls-list-mode tabulated-list-mode "Lore notes"
  "The notes of a project.

\\{lore-ls-list-mode-map}"
  (setq tabulated-list-format [("Note" 42 nil) ("Type" 14 nil) ("State" 9 nil) ("Place" 0 nil)])
  (setq-local revert-buffer-function (lambda (&rest _) (lore-ls--list-refresh)))
  (tabulated-list-init-header))

;;;; Rows

(defun lore-ls--describe-place (place)
  "PLACE as it is written on the command line."
  (concat (plist-get place :path)
          (plist-get place :match)
          (and (plist-get place :line) (format ":%d" (plist-get place :line)))
          (and (plist-get place :end_line) (format "-%d" (plist-get place :end_line)))))

(defun lore-ls--describe-state (record place)
  "A word for what is special about PLACE of RECORD, or an empty string."
  (cond ((equal (plist-get record :status) "resolved") (propertize "resolved" 'face 'shadow))
        ((plist-get record :broken) (propertize "broken" 'face 'error))
        ((equal (plist-get place :placement) "lost") (propertize "lost" 'face 'error))
        ((equal (plist-get place :placement) "symbol") (propertize "line gone" 'face 'warning))
        ((equal (plist-get place :freshness) "changed") (propertize "changed" 'face 'warning))
        (t "")))

(defun lore-ls--list-row (record number)
  "The row of the place NUMBER, from 1, of RECORD."
  (let* ((place (nth (1- number) (plist-get record :places)))
         (path (plist-get place :path))
         (is-in-file (not (or (equal (plist-get place :placement) "lost") (equal path ".")
                              (string-suffix-p "/" path)))))
    (list (list :note (plist-get record :noteUri) :root (plist-get record :root)
                :code (and is-in-file (concat (plist-get record :root) "/"
                                              (url-hexify-string path url-path-allowed-chars)))
                :line (plist-get place :line))
          (vector (concat "  " (plist-get record :title))
                  (if (plist-get record :claim) "claim" (plist-get record :type))
                  (lore-ls--describe-state record place)
                  (propertize (lore-ls--describe-place place) 'face 'shadow)))))

(defun lore-ls--list-rows (reply)
  "The rows of the server's REPLY: each group's heading, and then its notes."
  (let ((records (vconcat (plist-get reply :records))))
    (cl-loop
     for group in (plist-get reply :groups)
     for items = (plist-get group :items)
     for invalid = (plist-get group :invalid)
     for heading = (format "%s (%d)" (plist-get group :label) (+ (length items) (length invalid)))
     collect (list nil (vector (propertize heading 'face 'bold) "" "" ""))
     append (cl-loop for item in items
                     collect (lore-ls--list-row (aref records (plist-get item :record)) (1+ (plist-get item :place))))
     append (cl-loop for index in invalid
                     for file = (nth index (plist-get reply :invalid))
                     collect (list (list :note (plist-get file :noteUri) :root (plist-get file :root))
                                   (vector (concat "  " (plist-get file :cause)) "" (propertize "invalid" 'face 'error)
                                           (propertize (plist-get file :file) 'face 'shadow)))))))

(defun lore-ls--list-draw (reply)
  "Fill the list from the server's REPLY."
  (let ((line (line-number-at-pos))
        (shown `("by" ,lore-ls--list-grouping ,@lore-ls--list-types
                 ,@(and lore-ls--list-text (list (format "“%s”" lore-ls--list-text)))))
        (inhibit-read-only t))
    (setq tabulated-list-entries (lore-ls--list-rows reply)
          lore-ls--list-is-stale nil
          mode-line-process (concat ": " (string-replace "%" "%%" (string-join shown " "))))
    (tabulated-list-print)
    (cond (tabulated-list-entries)
          ((> (plist-get reply :total) 0) (insert "No note matches.  Type / or T to change the filter.\n"))
          (t (insert "There are no notes yet.\n\nWrite one on a line or region with M-x lore-ls-add, or\n")
             (insert-text-button "scan the project" 'action (lambda (_) (lore-ls-scan)) 'follow-link t)
             (insert " (S) for what it already knows.\n")))
    (goto-char (point-min))
    (forward-line (1- line))
    (dolist (window (get-buffer-window-list))
      (set-window-point window (point)))))

;;;; Keeping it current

(defun lore-ls--list-arguments ()
  "The arguments of the server's command that gives this list."
  (list :groupBy lore-ls--list-grouping :text lore-ls--list-text
        :types (and lore-ls--list-types (vconcat lore-ls--list-types))))

(defun lore-ls--list-refresh ()
  "Fetch and draw the list."
  (lore-ls--list-draw (apply #'lore-ls--request "list" (lore-ls--list-arguments))))

(defun lore-ls--list-update ()
  "Bring the list up to date if it is in view, without waiting for the server."
  (when-let* ((buffer (get-buffer lore-ls--list-buffer)))
    (with-current-buffer buffer
      (unless (setq lore-ls--list-is-stale (not (get-buffer-window buffer t)))
        (let ((arguments (lore-ls--list-arguments)))
          (lore-ls--poll lore-ls--origin "list" arguments
                         (lambda (reply)
                           (when (buffer-live-p buffer)
                             (with-current-buffer buffer
                               (when (equal arguments (lore-ls--list-arguments))
                                 (lore-ls--list-draw reply)))))))))))

(defun lore-ls--list-follow (&rest _)
  "Put the list's point on the selected window's file, unless it is there."
  (when-let* ((window (get-buffer-window lore-ls--list-buffer)))
    (let ((file (buffer-file-name (window-buffer))))
      (with-current-buffer lore-ls--list-buffer
        (when lore-ls--list-is-stale
          (lore-ls--list-update))
        (cl-flet ((is-here (id) (and (plist-get id :code) (equal (lore-ls--file (plist-get id :code)) file))))
          (when-let* (((and file (not (is-here (tabulated-list-get-id (window-point window))))))
                      (index (cl-position-if #'is-here tabulated-list-entries :key #'car)))
            (goto-char (point-min))
            (forward-line index)
            (set-window-point window (point))))))))

;;;; Commands

;;;###autoload (autoload 'lore-ls-list "lore-ls" nil t)
(defun lore-ls-list ()
  "List the notes of this project."
  (interactive)
  (let ((connection (lore-ls--connection))
        (folder default-directory))
    (with-current-buffer (get-buffer-create lore-ls--list-buffer)
      (unless (derived-mode-p 'lore-ls-list-mode)
        (lore-ls-list-mode))
      (setq lore-ls--origin connection default-directory folder)
      (lore-ls--list-refresh)))
  (add-hook 'lore-ls-notes-changed-hook #'lore-ls--list-update)
  (add-hook 'window-buffer-change-functions #'lore-ls--list-follow)
  (add-hook 'window-selection-change-functions #'lore-ls--list-follow)
  (pop-to-buffer lore-ls--list-buffer))

(defun lore-ls--listed-note ()
  "The arguments that name the note of this row."
  (let ((id (or (tabulated-list-get-id) (user-error "There is no note on this row"))))
    (list :note (plist-get id :note) :uri (plist-get id :root))))

(defun lore-ls-list-visit ()
  "Go to the code of this row's note, or to the note if it has none."
  (interactive)
  (let ((id (tabulated-list-get-id)))
    (if (plist-get id :code)
        (lore-ls--jump (plist-get id :code) (plist-get id :line))
      (lore-ls--show-note (plist-get (lore-ls--listed-note) :note)))))

(defun lore-ls-list-regroup ()
  "Switch between grouping by state and by file."
  (interactive)
  (setq lore-ls--list-grouping (if (equal lore-ls--list-grouping "state") "file" "state"))
  (lore-ls--list-refresh))

(defun lore-ls-list-filter-text (text)
  "Show the notes that have every word of TEXT, or all if it is empty."
  (interactive "sNotes with the words (empty for all): ")
  (setq lore-ls--list-text (and (not (string-blank-p text)) text))
  (lore-ls--list-refresh))

(defun lore-ls-list-filter-types (types)
  "Show the notes of TYPES, or all if there are none."
  (interactive (list (completing-read-multiple "Types (empty for all): " (cons "claim" lore-ls--types) nil t)))
  (setq lore-ls--list-types types)
  (lore-ls--list-refresh))

;;;###autoload (autoload 'lore-ls-scan "lore-ls" nil t)
(defun lore-ls-scan ()
  "Look for what this project already knows, and list it for review."
  (interactive)
  (message "Scanning the project…")
  (lore-ls--request "scan" :uri (lore-ls--uri))
  (lore-ls-list))

(provide 'lore-ls-list)
;;; lore-ls-list.el ends here

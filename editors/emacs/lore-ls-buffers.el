;;; lore-ls-buffers.el --- Notes in code buffers, and notes' own buffers  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Draws titles and ranges from the server's diagnostics, shows code and
;; notes, and keeps a note's buffer in step with its file.

;;; Code:

(require 'lore-ls-client)

(defcustom lore-ls-show-titles t
  "Whether to show a note's title at the end of its line.
It is left out where the client draws it as an inlay hint."
  :type 'boolean
  :group 'lore-ls)

(defface lore-ls-title '((t :inherit (italic shadow)))
  "The title of a note, at the end of its line."
  :group 'lore-ls)

(defface lore-ls-range
  '((((min-colors 88) (background light)) :background "#eeeeee" :extend t)
    (((min-colors 88) (background dark)) :background "#303030" :extend t))
  "The lines of a note that is on a range."
  :group 'lore-ls)

(defconst lore-ls--shortest-label 12
  "The columns that a title gets even if its line then wraps.")

;;;; Titles and ranges

(defun lore-ls--erase ()
  "Remove the titles and ranges from this buffer."
  (save-restriction
    (widen)
    (dolist (overlay (apply #'append (let ((lists (overlay-lists))) (list (car lists) (cdr lists)))))
      (when (overlay-get overlay 'lore-ls)
        (delete-overlay overlay)))))

(defun lore-ls--overlay (start end &rest properties)
  "Put an overlay with PROPERTIES from START to END."
  (let ((overlay (make-overlay start end nil t)))
    (cl-loop for (key value) on `(lore-ls t ,@properties) by #'cddr
             do (overlay-put overlay key value))))

(defun lore-ls--draw-title (diagnostics)
  "End this line with the most severe of its DIAGNOSTICS."
  (end-of-line)
  (let* ((worst (car (seq-sort-by (lambda (one) (plist-get one :severity)) #'< diagnostics)))
         (more (if (cdr diagnostics) (format " +%d" (length (cdr diagnostics))) ""))
         (room (- (window-body-width (get-buffer-window)) (current-column) (length more) 3))
         (text (truncate-string-to-width (car (split-string (plist-get worst :message) "\n"))
                                         (max room lore-ls--shortest-label) nil nil "…"))
         (face (pcase (plist-get worst :severity) (1 'error) (2 'warning))))
    (lore-ls--overlay
     (point) (min (1+ (point)) (point-max))
     'before-string (concat (propertize " " 'cursor t) " "
                            (propertize (concat text more)
                                        'face `((:weight normal) ,@(and face (list face)) lore-ls-title))))))

(defun lore-ls--draw (diagnostics)
  "Draw the titles and ranges of DIAGNOSTICS in this buffer."
  (lore-ls--erase)
  (save-excursion
    (save-restriction
      (widen)
      (pcase-dolist (`(,line . ,here)
                     (seq-group-by (lambda (one) (plist-get (plist-get (plist-get one :range) :start) :line))
                                   diagnostics))
        (goto-char (point-min))
        (forward-line line)
        (dolist (one here)
          (when-let* ((last (plist-get (plist-get one :data) :endLine)))
            ;; Below the region and the current line's highlight.
            (lore-ls--overlay (point) (line-beginning-position (- (1+ last) line))
                              'face 'lore-ls-range 'priority -60)))
        (when (and lore-ls-show-titles
                   (not (bound-and-true-p eglot-inlay-hints-mode))
                   (not (bound-and-true-p lsp-inlay-hints-mode)))
          (lore-ls--draw-title here))))))

;;;; Showing code and notes

(defun lore-ls--note-file-p ()
  "Whether this buffer visits one of a project's notes."
  (and buffer-file-name
       (string-match-p "/\\.lore/\\(?:notes\\|local\\)/.+\\.md\\'" buffer-file-name)))

(defvar-local lore-ls--is-note nil
  "Whether this buffer is known to visit a note.")

(defun lore-ls--adopt-note (&optional connection)
  "Have CONNECTION, or else the project's, serve this buffer as a note."
  (when-let* ((connection (or connection (and (lore-ls--note-file-p) (lore-ls--find-connection)))))
    (setq lore-ls--is-note t lore-ls--origin connection)
    (lore-ls--attach connection)))

(defun lore-ls--show-note (uri)
  "Edit the note at URI in another window, and keep the code in view."
  (let ((connection (lore-ls--connection)))
    (pop-to-buffer (find-file-noselect (lore-ls--file uri)))
    (lore-ls--adopt-note connection)
    ;; The frontmatter would fill the window.
    (when (and (bobp) (re-search-forward "^# " nil t))
      (recenter 0))))

(defun lore-ls--jump (uri line)
  "Go to LINE of the file at URI.  A note or a list stays in view."
  (let ((connection (lore-ls--connection))
        (buffer (find-file-noselect (lore-ls--file uri))))
    (if (and buffer-file-name (not lore-ls--is-note))
        (pop-to-buffer-same-window buffer)
      (pop-to-buffer buffer '((display-buffer-reuse-window display-buffer-use-some-window))))
    (setq lore-ls--origin connection)
    (let ((target (save-excursion
                    (save-restriction
                      (widen)
                      (goto-char (point-min))
                      (line-beginning-position line)))))
      (unless (<= (point-min) target (point-max))
        (widen))
      (goto-char target))
    (back-to-indentation)))

;;;; Following a note's file

(defvar-local lore-ls--moved-to nil
  "The file that this buffer's note has moved to, or `gone'.")

(defun lore-ls--reload-notes ()
  "Reread each note that was rewritten, and follow each that was moved.
A buffer with unsaved text is left alone: once that is saved, the
server merges it into the note."
  (dolist (buffer (buffer-list))
    (when (and (buffer-live-p buffer) (not (buffer-modified-p buffer)))
      (with-current-buffer buffer
        (cond ((not (and buffer-file-name (or lore-ls--is-note (lore-ls--note-file-p)))))
              ((file-exists-p buffer-file-name)
               (unless (verify-visited-file-modtime)
                 (revert-buffer t t t)))
              ((eq lore-ls--moved-to 'gone) (kill-buffer))
              ((and lore-ls--moved-to (file-exists-p lore-ls--moved-to))
               (let ((connection lore-ls--origin)
                     (moved (find-file-noselect lore-ls--moved-to)))
                 (dolist (window (get-buffer-window-list buffer nil t))
                   (let ((position (window-point window)))
                     (set-window-buffer window moved)
                     (set-window-point window position)))
                 (with-current-buffer moved (lore-ls--adopt-note connection))
                 (kill-buffer buffer))))))))

(defun lore-ls--note-moved (from to)
  "Record that the note at the URI FROM is at TO, or is gone if TO is nil."
  (when-let* ((buffer (get-file-buffer (lore-ls--file from))))
    (with-current-buffer buffer
      (setq lore-ls--moved-to (if to (lore-ls--file to) 'gone)))))

(defvar lore-ls-notes-changed-hook nil
  "Run shortly after notes, or their places or states, have changed.")

(defun lore-ls--change (verb &rest arguments)
  "Change a note by the command VERB with ARGUMENTS, and return the reply.
What is typed in the note's buffer is saved first, and the buffer follows."
  (let* ((note (plist-get arguments :note))
         (buffer (and note (string-prefix-p "file:" note) (get-file-buffer (lore-ls--file note)))))
    (when (and buffer (buffer-modified-p buffer) (file-exists-p (buffer-file-name buffer)))
      (with-current-buffer buffer (save-buffer)))
    (let* ((reply (apply #'lore-ls--request verb arguments))
           (now (plist-get reply :noteUri)))
      (when (and buffer now (not (equal now note)))
        (lore-ls--note-moved note (and (not (equal verb "forget")) now)))
      (deactivate-mark)
      (lore-ls--reload-notes)
      reply)))

(provide 'lore-ls-buffers)
;;; lore-ls-buffers.el ends here

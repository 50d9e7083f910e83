;;; lore-ls-notes.el --- Write notes, change them and move between them  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A command acts on the note of the list's row, on the note that the buffer
;; visits, or on a note whose code covers point.

;;; Code:

(require 'lore-ls-list)
(require 'lore-ls-review)

;;;; Choosing a note

(defun lore-ls--pick (prompt choices)
  "Ask with PROMPT for one of CHOICES, an alist, and return its value."
  (let ((table (lambda (input predicate action)
                 (if (eq action 'metadata)
                     '(metadata (display-sort-function . identity) (cycle-sort-function . identity))
                   (complete-with-action action choices input predicate)))))
    (cdr (assoc (completing-read (format-prompt prompt (caar choices)) table nil t nil nil (caar choices))
                choices))))

(defun lore-ls--offering (verb reply)
  "The records in REPLY that offer VERB."
  (seq-filter (lambda (record) (member verb (plist-get record :offers))) (plist-get reply :records)))

(defun lore-ls--to-choice (record)
  "A label for RECORD, and the URI of its note."
  (cons (format "%s (%s)" (plist-get record :title) (plist-get record :id)) (plist-get record :noteUri)))

(defun lore-ls--choose-here (verb)
  "The URI of the note here to VERB.  Ask if there are several.
If it suits none of the notes here, return nil and leave it to the server."
  (if (derived-mode-p 'lore-ls-list-mode)
      (plist-get (lore-ls--listed-note) :note)
    (unless lore-ls--is-note
      (lore-ls--require-attached))
    (let* ((reply (apply #'lore-ls--request "list" (if lore-ls--is-note (lore-ls--line) (lore-ls--place))))
           (choices (mapcar #'lore-ls--to-choice (lore-ls--offering verb reply))))
      (cond ((cdr choices) (lore-ls--pick (format "Note to %s" verb) choices))
            (choices (cdar choices))
            ((plist-get reply :records) nil)
            (t (user-error "There is no note on this line or around it"))))))

(defun lore-ls--choose-anywhere (verb prompt &optional by-place)
  "Ask with PROMPT for a note to VERB; those in trouble come first.
Return its URI and, if BY-PLACE, the number of one of its places."
  (let* ((reply (lore-ls--request "list" :groupBy "state"))
         (records (vconcat (plist-get reply :records)))
         (indexes (cl-loop for group in (plist-get reply :groups)
                           append (mapcar (lambda (item) (plist-get item :record)) (plist-get group :items)))))
    (lore-ls--pick
     prompt
     (or (cl-loop for index in (delete-dups indexes)
                  for record = (aref records index)
                  when (member verb (plist-get record :offers))
                  append (cl-loop for place in (plist-get record :places) for number from 1
                                  while (or by-place (= number 1))
                                  collect (list (string-trim (format "%s  %s %s" (car (lore-ls--to-choice record))
                                                                     (lore-ls--describe-place place)
                                                                     (lore-ls--describe-state record place)))
                                                (plist-get record :noteUri) number)))
         (user-error "There is no note yet; write one with `lore-ls-add'")))))

(defun lore-ls--act (verb note done &rest arguments)
  "Run VERB on NOTE with ARGUMENTS, and say DONE with the note's title.
Without NOTE, the server takes the innermost note at point."
  (let* ((where (cond ((derived-mode-p 'lore-ls-list-mode) (list :note (or note (lore-ls--choose-here verb))))
                      ((plist-get arguments :uri) (list :note note))
                      ((or note lore-ls--is-note) (list :note (or note (lore-ls--uri)) :uri (lore-ls--uri)))
                      (t (lore-ls--place))))
         (record (apply #'lore-ls--change verb (append where arguments))))
    (message done (plist-get record :title))))

;;;; Writing a note

;;;###autoload (autoload 'lore-ls-add "lore-ls" nil t)
(defun lore-ls-add (title &optional scope type)
  "Write a note with TITLE on the current line, or on the region's lines.
With an empty TITLE, open a draft.  It is a personal, plain note.
With a prefix argument, ask for its SCOPE and TYPE."
  (interactive
   (progn
     ;; Refuse before the user has typed anything.
     (lore-ls--place)
     (cons (read-string "Note (empty for a draft): ")
           (and current-prefix-arg
                (list (completing-read "Scope: " '("personal" "team" "user") nil t nil nil "team")
                      (completing-read "Type: " lore-ls--types nil t nil nil "note"))))))
  (let* ((is-draft (string-blank-p title))
         (reply (apply #'lore-ls--change "add" :title (and (not is-draft) title)
                       :scope scope :type type (lore-ls--place))))
    (if (not is-draft)
        (message "Added the note “%s”" title)
      (lore-ls--show-note (plist-get reply :noteUri))
      (goto-char (point-min))
      (re-search-forward "^# "))))

(defun lore-ls--add-rule (kind)
  "Make the region, or else this line, a rule of KIND."
  (lore-ls--require-attached)
  (let* ((code (if (use-region-p)
                   (lore-ls--selection (region-beginning) (region-end))
                 (lore-ls--selection (line-beginning-position) (line-end-position))))
         (choices (mapcar #'lore-ls--to-choice (lore-ls--offering "edit" (apply #'lore-ls--request "list" code))))
         (note (and choices (lore-ls--pick (format "Note to %s this code" kind) (cons '("A new note") choices)))))
    (if note
        (apply #'lore-ls--act "edit" note (format "“%%s” now %ss this code" kind) :rule kind code)
      (lore-ls--show-note (plist-get (apply #'lore-ls--change "add" :rule kind code) :noteUri))
      (goto-char (point-max))
      (message "The rule is in force; write down the reason for it"))))

;;;###autoload (autoload 'lore-ls-require "lore-ls" nil t)
(defun lore-ls-require ()
  "Require the code in the region, or on this line, to stay."
  (interactive)
  (lore-ls--add-rule "require"))

;;;###autoload (autoload 'lore-ls-forbid "lore-ls" nil t)
(defun lore-ls-forbid ()
  "Forbid the code in the region, or on this line."
  (interactive)
  (lore-ls--add-rule "forbid"))

;;;; Changing a note

;;;###autoload (autoload 'lore-ls-open "lore-ls" nil t)
(defun lore-ls-open (&optional id)
  "Edit the note ID, by default the one here."
  (interactive)
  (lore-ls--show-note (if id
                          (plist-get (lore-ls--request "open" :note id :uri (lore-ls--uri)) :noteUri)
                        (lore-ls--choose-here "open"))))

;;;###autoload (autoload 'lore-ls-verify "lore-ls" nil t)
(defun lore-ls-verify (&optional id reason)
  "Confirm the note ID, by default the one here, for the code as it is.
REASON says why it still holds.  An interactive call asks for it,
and takes an empty answer for none."
  (interactive (list (lore-ls--choose-here "verify") (lore-ls--read-reason)))
  (lore-ls--act "verify" id "Verified “%s”" :reason reason))

;;;###autoload (autoload 'lore-ls-resolve "lore-ls" nil t)
(defun lore-ls-resolve (&optional id)
  "Mark the note ID, by default the one here, as dealt with."
  (interactive (list (lore-ls--choose-here "resolve")))
  (lore-ls--act "resolve" id "Resolved “%s”"))

;;;###autoload (autoload 'lore-ls-reopen "lore-ls" nil t)
(defun lore-ls-reopen (&optional id)
  "Open the resolved note ID again, by default the one here."
  (interactive (list (lore-ls--choose-here "reopen")))
  (lore-ls--act "reopen" id "Reopened “%s”"))

;;;###autoload (autoload 'lore-ls-share "lore-ls" nil t)
(defun lore-ls-share (&optional id)
  "Share the note ID, by default the one here, with the team."
  (interactive (list (lore-ls--choose-here "share")))
  (lore-ls--act "share" id "Shared “%s”"))

;;;###autoload (autoload 'lore-ls-unshare "lore-ls" nil t)
(defun lore-ls-unshare (&optional id)
  "Make the note ID, by default the one here, personal."
  (interactive (list (lore-ls--choose-here "unshare")))
  (lore-ls--act "unshare" id "Made “%s” personal"))

;;;###autoload (autoload 'lore-ls-accept "lore-ls" nil t)
(defun lore-ls-accept (&optional id)
  "Accept the claim ID, by default the one here."
  (interactive (list (lore-ls--choose-here "accept")))
  (lore-ls--act "accept" id "Accepted “%s”"))

;;;###autoload (autoload 'lore-ls-forget "lore-ls" nil t)
(defun lore-ls-forget (&optional id)
  "Move the note ID, by default the one here, to the trash."
  (interactive (list (lore-ls--choose-here "forget")))
  (lore-ls--act "forget" id "Moved “%s” to the trash"))

;;;###autoload (autoload 'lore-ls-set-type "lore-ls" nil t)
(defun lore-ls-set-type (type &optional id)
  "Give TYPE to the note ID, by default the one here."
  (interactive (let ((id (lore-ls--choose-here "edit")))
                 (list (completing-read "Type: " lore-ls--types nil t) id)))
  (lore-ls--act "edit" id (format "“%%s” has the type %s" type) :type type))

;;;###autoload (autoload 'lore-ls-add-place "lore-ls" nil t)
(defun lore-ls-add-place ()
  "Add the region's lines, or this line, to the places of a note."
  (interactive)
  (let ((place (lore-ls--place)))
    (apply #'lore-ls--act "edit" (car (lore-ls--choose-anywhere "edit" "Note that also applies here"))
           "Added this place to “%s”" :addPlace t place)))

;;;###autoload (autoload 'lore-ls-reattach "lore-ls" nil t)
(defun lore-ls-reattach ()
  "Move a note, or one of its places, to the region's lines or to this line."
  (interactive)
  (let ((place (lore-ls--place)))
    (unless (lore-ls--review-reattach place)
      (pcase-let ((`(,note ,number) (lore-ls--choose-anywhere "reattach" "Note to move here" t)))
        (apply #'lore-ls--act "reattach" note "Reattached “%s”" :place number place)))))

;;;; Moving between notes

(defvar lore-ls--last-stop nil
  "Where the last move between places ended, and the note of those places.
Another note may be there too, and the next move stays with this one.")

(defun lore-ls--move (within count)
  "Go COUNT stops on, or back if it is negative, WITHIN what the server knows."
  (unless (or (use-region-p) (get last-command 'repeat-map))
    (push-mark nil t))
  (dotimes (_ (abs count))
    (let* ((here (lore-ls--line))
           (note (and (equal within "note") (equal here (car lore-ls--last-stop)) (cdr lore-ls--last-stop)))
           (target (or (plist-get (apply #'lore-ls--request "next" :within within :backwards (< count 0)
                                         :note note :show :json-false here)
                                  :target)
                       (user-error (if (equal within "note")
                                       "This note has no other place to go to"
                                     (format "There is no note in this %s" within)))))
           (record (plist-get target :record)))
      (lore-ls--jump (plist-get target :uri) (plist-get target :line))
      (setq lore-ls--last-stop (and (equal within "note") (cons (lore-ls--line) (plist-get record :noteUri))))
      (message "(%d of %d%s) %s" (plist-get target :number) (plist-get target :total)
               (if (plist-get target :wrapped) ", wrapped" "") (plist-get record :title)))))

;;;###autoload (autoload 'lore-ls-next "lore-ls" nil t)
(defun lore-ls-next (&optional count)
  "Go to the next note in this file, COUNT times."
  (interactive "p")
  (lore-ls--move "file" (or count 1)))

;;;###autoload (autoload 'lore-ls-previous "lore-ls" nil t)
(defun lore-ls-previous (&optional count)
  "Go to the previous note in this file, COUNT times."
  (interactive "p")
  (lore-ls--move "file" (- (or count 1))))

;;;###autoload (autoload 'lore-ls-next-in-project "lore-ls" nil t)
(defun lore-ls-next-in-project (&optional count)
  "Go to the next note in this project, COUNT times."
  (interactive "p")
  (lore-ls--move "project" (or count 1)))

;;;###autoload (autoload 'lore-ls-previous-in-project "lore-ls" nil t)
(defun lore-ls-previous-in-project (&optional count)
  "Go to the previous note in this project, COUNT times."
  (interactive "p")
  (lore-ls--move "project" (- (or count 1))))

;;;###autoload (autoload 'lore-ls-next-place "lore-ls" nil t)
(defun lore-ls-next-place (&optional count)
  "Go to the next place of the note here, COUNT times."
  (interactive "p")
  (lore-ls--require-attached)
  (lore-ls--move "note" (or count 1)))

(provide 'lore-ls-notes)
;;; lore-ls-notes.el ends here

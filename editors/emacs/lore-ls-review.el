;;; lore-ls-review.el --- Walk through the notes that need attention  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `lore-ls-review' shows each note's code, and in a window below it what
;; changed and what can be done.

;;; Code:

(require 'diff-mode)
(require 'lore-ls-buffers)

(defconst lore-ls--review-buffer "*Lore review*")
(defconst lore-ls--review-keys
  '(("verify" . "v") ("resolve" . "r") ("reattach" . "a") ("open" . "o") ("skip" . "s")))
(defconst lore-ls--review-height 16)

(defvar-local lore-ls--review-step nil "The step that is shown.")
(defvar-local lore-ls--review-skipped nil "The URIs of the notes that were skipped.")
(defvar-local lore-ls--review-total 0 "How many notes the walk began with.")
(defvar-local lore-ls--review-awaits nil "The arguments of a reattach that lacks its place.")

(defvar lore-ls-review-mode-map
  (let ((map (make-sparse-keymap)))
    (define-key map "q" #'lore-ls-review-quit)
    map))

(define-derived-mode lore-ls-review-mode special-mode "Lore review"
  "One note that needs attention, with a key for each choice."
  (setq word-wrap t truncate-lines nil))

(defun lore-ls-review-quit ()
  "End the review."
  (interactive)
  (when (get-buffer lore-ls--review-buffer)
    (quit-windows-on lore-ls--review-buffer t)))

(defun lore-ls--read-reason ()
  "Ask for the reason to verify a note."
  (read-string "Why does it still hold? (optional) "))

(defun lore-ls--step-note (step)
  "The URI of the note of STEP."
  (or (plist-get (plist-get step :record) :noteUri) (plist-get step :uri)))

(defun lore-ls--review-run (verb arguments)
  "Run the command VERB with ARGUMENTS, and go on to the next note."
  (apply #'lore-ls--change verb arguments)
  (with-current-buffer lore-ls--review-buffer
    (lore-ls--review-advance)))

(defun lore-ls--review-choose (choice)
  "Carry out CHOICE for the step that is shown."
  (let ((step lore-ls--review-step)
        (arguments (plist-get choice :arguments)))
    (pcase (plist-get choice :verb)
      ("skip" (push (lore-ls--step-note step) lore-ls--review-skipped)
       (lore-ls--review-advance))
      ("open" (lore-ls--show-note (lore-ls--step-note step)))
      ("verify" (lore-ls--review-run "verify" `(,@arguments :reason ,(lore-ls--read-reason))))
      ((guard (plist-get choice :needsPlace))
       (setq lore-ls--review-awaits arguments)
       (lore-ls--jump (plist-get step :uri) (plist-get step :line))
       (message "%s" (substitute-command-keys
                      "Move to the code or mark it, then type \\[lore-ls-reattach]")))
      (_ (lore-ls--review-run (string-remove-prefix "lore-ls." (plist-get choice :command)) arguments)))))

(defun lore-ls--review-reattach (place)
  "Give PLACE to the note that the review wants one for.  Nil if there is none."
  (when-let* ((buffer (get-buffer lore-ls--review-buffer))
              (arguments (buffer-local-value 'lore-ls--review-awaits buffer)))
    (lore-ls--review-run "reattach" `(:note ,(plist-get arguments :note)
                                      :place ,(plist-get arguments :place) ,@place))
    t))

(defun lore-ls--review-insert-choices (choices)
  "Insert CHOICES, and bind a key to each.  A likely line has a number."
  (use-local-map (make-composed-keymap nil lore-ls-review-mode-map))
  (cl-flet ((offer (key title command)
              (local-set-key key command)
              (insert (propertize key 'face 'help-key-binding) " ")
              (insert-text-button title 'face 'default 'follow-link t
                                  'action (lambda (_) (call-interactively command)))
              (insert "   "))
            (command (choice) (lambda () (interactive) (lore-ls--review-choose choice))))
    (let (likely)
      (dolist (choice choices)
        (let ((key (cdr (assoc (plist-get choice :verb) lore-ls--review-keys))))
          (if (and key (or (not (equal key "a")) (plist-get choice :needsPlace)))
              (offer key (plist-get choice :title) (command choice))
            (push choice likely))))
      (offer "q" "Quit" #'lore-ls-review-quit)
      (cl-loop for choice in (nreverse likely) for number from 1 to 9
               do (insert "\n")
               (offer (number-to-string number) (plist-get choice :title) (command choice))))))

(defun lore-ls--review-show (step position)
  "Show STEP, which is at POSITION in the walk."
  (setq lore-ls--review-step step lore-ls--review-awaits nil)
  (let ((inhibit-read-only t)
        (buffer (current-buffer))
        (body (string-trim (or (plist-get (plist-get step :record) :body) ""))))
    (erase-buffer)
    (insert (propertize position 'face 'shadow) (propertize (plist-get step :title) 'face 'bold) "\n"
            (propertize (plist-get step :message) 'face 'warning) "\n")
    (lore-ls--review-insert-choices (plist-get step :choices))
    (when (plist-get step :diff)
      (insert "\n"))
    (dolist (line (plist-get step :diff))
      (insert "\n" (propertize line 'face (pcase (string-to-char line)
                                            (?+ 'diff-added) (?- 'diff-removed) (?@ 'shadow)))))
    (unless (string-empty-p body)
      (insert "\n\n" body))
    (goto-char (point-min))
    (lore-ls--jump (plist-get step :uri) (plist-get step :line))
    (let ((code (selected-window)))
      (pop-to-buffer buffer '((display-buffer-reuse-window display-buffer-at-bottom) (dedicated . t)))
      (fit-window-to-buffer nil (min lore-ls--review-height (/ (frame-height) 2)))
      (with-selected-window code (recenter)))))

(defun lore-ls--review-advance ()
  "Show the first note that is not skipped.
It is asked for anew each time, as one fix may settle several notes."
  (let* ((reply (lore-ls--request "review" :limit (1+ (length lore-ls--review-skipped))))
         (total (plist-get reply :total))
         (passed (cl-position-if-not (lambda (step) (member (lore-ls--step-note step) lore-ls--review-skipped))
                                     (plist-get reply :steps))))
    (setq lore-ls--review-total (max total lore-ls--review-total))
    (if passed
        (lore-ls--review-show (nth passed (plist-get reply :steps))
                              (format "%d of %d  " (+ (- lore-ls--review-total total) passed 1) lore-ls--review-total))
      (lore-ls-review-quit)
      (if (zerop total)
          (message "No note needs attention")
        (message "Review done; %d skipped" total)))))

;;;###autoload (autoload 'lore-ls-review "lore-ls" nil t)
(defun lore-ls-review ()
  "Walk through the notes that need attention, and show what changed for each."
  (interactive)
  (let ((connection (lore-ls--connection))
        (folder default-directory))
    (with-current-buffer (get-buffer-create lore-ls--review-buffer)
      (lore-ls-review-mode)
      (setq lore-ls--origin connection default-directory folder)
      (lore-ls--review-advance))))

(provide 'lore-ls-review)
;;; lore-ls-review.el ends here

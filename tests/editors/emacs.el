;;; What the scripts in test_emacs.py are written in.  -*- lexical-binding: t -*-

(package-initialize)
;; A backtrace would print the whole of a client's state, and hide the message.
(setq backtrace-on-error-noninteractive nil)
(require 'flymake)
(require 'lore-ls)

(defun expect (read wanted)
  "Wait until the function READ gives WANTED."
  (let ((deadline (+ (float-time) 60)))
    (while (not (equal (funcall read) wanted))
      (when (> (float-time) deadline)
        (error "%S is not %S" (funcall read) wanted))
      (accept-process-output nil 0.05)
      ;; In batch mode Emacs is never idle, and both clients send edits when it is.
      (dolist (timer (copy-sequence timer-idle-list))
        (timer-event-handler timer))
      (flymake-start))))

(defun shown ()
  "Each diagnostic as its line and its text, without the client's prefix."
  (sort (mapcar (lambda (one)
                  (format "%d %s" (line-number-at-pos (flymake-diagnostic-beg one))
                          (replace-regexp-in-string "\\`lore[^:]*: " "" (flymake-diagnostic-text one))))
                (flymake-diagnostics))
        #'string-version-lessp))

(defun go-to (text)
  (goto-char (point-min))
  (search-forward text)
  (goto-char (match-beginning 0)))

(defun edit-and-add ()
  "The note shows and follows an edit, and new ones land on unsaved lines."
  (expect #'shown '("5 Keep the retries"))
  (goto-char (point-min))
  (insert "# é😀\n# two\n")
  (go-to "gateway.cancel")
  (lore-ls-add "Cancel by number" "team" "todo")
  (go-to "    if receipt")
  (let ((transient-mark-mode t))
    (push-mark (point) t t)
    (forward-line 2)
    (lore-ls-add "Two lines"))
  (expect #'shown '("7 Keep the retries" "13 Two lines" "15 Cancel by number"))
  (save-buffer)
  (verify-and-reopen))

(defun verify-and-reopen ()
  "A person is asked for the reason, and a script is not."
  (go-to "for attempt")
  (lore-ls-verify)
  (cl-letf (((symbol-function 'read-string) (lambda (&rest _) "Still three")))
    (call-interactively #'lore-ls-verify))
  (lore-ls-resolve)
  (call-interactively #'lore-ls-reopen))

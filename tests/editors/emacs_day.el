
;;; Everyday jobs in one Emacs, each building on the last.  `check_the_day' in shop.py looks at what is left.

(defun where ()
  (format "%s:%d" (file-name-nondirectory buffer-file-name) (line-number-at-pos)))

(defun in-view (read)
  "A function that calls READ in the selected window's buffer."
  (lambda () (with-current-buffer (window-buffer) (funcall read))))

(defun holds (read part)
  (expect (in-view (lambda () (if (string-search part (funcall read)) part (funcall read)))) part)
  (set-buffer (window-buffer)))

(defun drawn ()
  "Each title as its line and text, and each range as its lines."
  (sort (mapcan (lambda (one)
                  (let ((line (line-number-at-pos (overlay-start one))))
                    (cond ((not (overlay-get one 'lore-ls)) nil)
                          ((overlay-get one 'before-string)
                           (list (format "%d %s" line (string-trim (overlay-get one 'before-string)))))
                          (t (list (format "%d-%d" line (line-number-at-pos (1- (overlay-end one)))))))))
                (overlays-in (point-min) (point-max)))
        #'string-version-lessp))

(defun select (from to)
  (go-to from)
  (push-mark (point) t t)
  (search-forward to))

(defun answering (answer keys)
  "Type KEYS.  Give ANSWER to a question, or take the choice that starts with it."
  (cl-letf (((symbol-function 'read-string) (lambda (&rest _) answer))
            ((symbol-function 'completing-read)
             (lambda (_ choices &rest _) (or (car (all-completions answer choices)) (error "No %s" answer)))))
    (call-interactively (key-binding (kbd keys))))
  (set-buffer (window-buffer)))

(defun type (keys)
  (answering "" keys))

(defun rewrite (old new)
  (go-to old)
  (delete-char (length old))
  (insert new)
  (save-buffer))

(defun append-text (text)
  (goto-char (point-max))
  (insert text))

(transient-mark-mode)
;; A newer Eglot would draw the titles itself, as inlay hints.
(setq make-backup-files nil eglot-ignored-server-capabilities '(:inlayHintProvider))
(with-temp-file "tax.py" (insert "def rate():\n    base = 19\n    return base\n"))
(find-file "pay.py")
(expect #'drawn '("5 Keep the retries"))

;; With no notes, the list says how to start.
(rename-file ".lore/notes/keep-the-retries.md" "aside")
(type "C-c \" l")
(holds #'buffer-string "There are no notes yet")
(type "S")
(rename-file "aside" ".lore/notes/keep-the-retries.md")
(holds #'buffer-string "Keep the retries")
(type "q")

;; The user's own key wins.
(global-set-key (kbd "C-c \"") #'undo)
(cl-assert (eq (key-binding (kbd "C-c \"")) #'undo))
(global-unset-key (kbd "C-c \""))

;; A region that ends at the start of a line leaves that line out.
(select "    if receipt" "return None\n")
(answering "In step" "C-c \" c")
(expect #'drawn '("5 Keep the retries" "11 In step" "11-12"))
(select "gateway.cancel" "return None")
(answering "In step" "C-c \" a")
(lore-ls-verify)
(expect #'drawn '("5 Keep the retries" "13 In step" "13-14"))

;; Another place, and the ways to move.
(find-file "tax.py")
(expect (lambda () lore-ls-mode) t)
(go-to "base = 19")
(answering "In step" "C-c \" +")
(expect #'drawn '("2 In step"))
(pcase-dolist (`(,key ,place) '(("j" "pay.py:13") ("n" "pay.py:5") ("p" "pay.py:13")
                               ("N" "tax.py:2") ("P" "pay.py:13")))
  (type (concat "C-c \" " key))
  (cl-assert (equal (where) place) t))

;; In its own buffer a note is rewritten and shared, and what was typed stays.
(type "C-c \" o")
(cl-assert (looking-at "In step"))
(expect (lambda () lore-ls-mode) t)
(append-text "\nOne.\n")
(answering "todo" "C-c \" t")
(holds #'buffer-string "type: todo")
(append-text "Two.\n")
(type "C-c \" s")
(holds #'buffer-file-name ".lore/notes/")
(holds #'buffer-string "One.\nTwo.")
;; So it does when the note is moved from outside.
(append-text "Three.\n")
(rename-file buffer-file-name "renamed.md")
(holds (lambda () (format "%S" (shown))) "renamed.md")
(cl-letf (((symbol-function 'yes-or-no-p) #'always)) (save-buffer))
(holds #'buffer-file-name "renamed.md")
(holds #'buffer-string "Two.\nThree.")

;; A draft that is closed untouched leaves nothing, and one without a title takes its first sentence.
(dolist (text '(nil "\nRates are yearly.\n"))
  (switch-to-buffer "tax.py")
  (go-to "return base")
  (type "C-c \" c")
  (let ((draft buffer-file-name))
    (when text
      (append-text text)
      (save-buffer)
      (holds #'buffer-string "# Rates are yearly"))
    (kill-buffer)
    (expect (lambda () (file-exists-p draft)) (and text t))))
(delete-other-windows)

;; Inside a noted function, on the edit that raised the warning.
(switch-to-buffer "pay.py")
(rewrite "attempt)" "attempt) + 0")
(expect #'lore-ls--lighter '(" Lore:" "1"))
(answering "Plus nothing" "C-c \" v")
(expect #'lore-ls--lighter " Lore")

;; The list, and a walk through what needs attention.
(rewrite "range(3)" "range(5)")
(switch-to-buffer "tax.py")
(rewrite "19\n    return base" "190\n    raise KeyError")
(expect #'lore-ls-attention 3)
(type "C-c \" l")
(holds #'buffer-string "Needs attention (3)")
(type "b")
(lore-ls-list-filter-text "step")
(lore-ls-list-filter-types '("todo"))
(cl-assert (equal (split-string (buffer-string))
                  (split-string "pay.py (1) In step todo pay.py:13-14 tax.py (1) In step todo changed tax.py:2"))
           t)
(with-selected-window (get-buffer-window "tax.py") (lore-ls--list-follow))
(cl-assert (= (line-number-at-pos (window-point)) 4))
(type "v")
(expect (lambda () (string-search "changed" (buffer-string))) nil)
(type "RET")
(cl-assert (equal (where) "tax.py:2") t)
(kill-buffer "pay.py")

(type "C-c \" w")
(holds #'buffer-string "1 of 2  Keep the retries")
(holds #'buffer-string "+for attempt in range(5):")
(type "s")
(holds #'buffer-string "2 of 2  Rates are yearly")
(type "a")
(go-to "raise")
(type "C-c \" a")
(lore-ls-review)
(set-buffer (window-buffer))
(answering "Five now" "v")
(holds #'buffer-string "Rates are yearly")
(type "r")
(cl-assert (not (get-buffer "*Lore review*")))

;; The region becomes a rule: of a note that is there, or of a new one.
(find-file "pay.py")
(expect #'shown '("5 Keep the retries" "13 In step"))
(select "range" "(5)")
(answering "Keep the retries" "C-c \" R")
(select "gateway.cancel" "cancel")
(answering "A new note" "C-c \" F")
(holds #'buffer-string "# Do not use `gateway.cancel`")

;; A renamed buffer's errors go with its old name.
(switch-to-buffer "pay.py")
(go-to "5)")
(insert "1")
;; The count is asked for ahead of the server's next update, by which time the rename has undone the change.
(expect (lambda () (plist-get (lore-ls--request "review" :limit 0) :total)) 1)
(lore-ls--catch-up lore-ls--origin)
(expect #'lore-ls-attention 1)
(set-visited-file-name "other.py")
(expect #'lore-ls-attention 0)

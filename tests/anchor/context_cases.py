"""The cases of `test_context.py`, which says how to read them."""

CONSTANT, FIELDS, DEAD, QUIET = "constant", "fields", "dead", None

CASES = []


def case(path, text, *edits):
    CASES.append((path, text, list(edits)))


def above(statement, outcome=DEAD):
    """Puts a statement above the noted line."""
    return "«", f"{statement}\n«", outcome


case(
    "constants.py",
    "import logging\nBASE = 2\nLIMIT = BASE * 3\nOTHER = 7\nname = 'a'\ntimeout = 9\nHint = int\n"
    "log = logging.getLogger(__name__)\n\nclass Pay:\n    FEE = 1\n"
    "    «def charge(self, name: Hint):\n        log.info('OTHER', f'{LIMIT}', name, self.FEE, timeout=0)\n",
    ("* 3", "* 4", CONSTANT),
    ("BASE = 2", "BASE = 20", CONSTANT),
    ("FEE = 1", "FEE = 10", CONSTANT),
    ("OTHER = 7", "LIMIT += 1", CONSTANT),
    ("OTHER = 7", "if windows:\n    LIMIT = 1", CONSTANT),
    ("LIMIT = BASE * 3", "LIMIT = load()", CONSTANT),
    ("LIMIT = BASE * 3", "LIMIT: Final[int] = (  # why\n    BASE*3\n)", QUIET),
    ("BASE = 2\nLIMIT = BASE * 3\nOTHER = 7", "OTHER = 7\nBASE = 2\nLIMIT = BASE * 3", QUIET),
    ("OTHER = 7", "OTHER = 8", QUIET),
    ("'a'", "'b'", QUIET),
    ("timeout = 9", "timeout = 8", QUIET),
    ("Hint = int", "Hint = str", QUIET),
    ("getLogger(__name__)", "get_logger(__name__)", QUIET),
    ("BASE * 3", "[BASE * 3,", QUIET),
    ("BASE * 3", "", QUIET),
    ("LIMIT = BASE * 3", "from elsewhere import LIMIT", QUIET),
)
case(
    "shop/imports.py",
    "from shop import limits\nfrom . import FEE as fee\nfrom .rates import *\nOWN = 4\n\n"
    "«def charge():\n    send(limits.DAILY, fee, RATES.get(1), OWN)\n"
    "--- shop/__init__.py\nfrom .fees import FEE\n--- shop/fees.py\nFEE = 1\n"
    "--- shop/limits.py\nDAILY = 2\nWEEKLY = 14\n--- shop/rates.py\nRATES = {1: 3}\n",
    ("DAILY = 2", "DAILY = 5", CONSTANT),
    ("FEE = 1", "FEE = 5", CONSTANT),
    ("{1: 3}", "{1: 5}", CONSTANT),
    ("WEEKLY = 14", "WEEKLY = 15", QUIET),
    ("OWN = 4", "from .limits import DAILY as OWN", CONSTANT),
    ("DAILY = 2\nWEEKLY = 14\n", "from .days import DAILY\n--- shop/days.py\nDAILY = 2\n", QUIET),
    ("DAILY = 2\nWEEKLY = 14\n", "from .days import DAILY\n--- shop/days.py\nDAILY = 3\n", CONSTANT),
    ("DAILY = 2", "DAILY = (2 +", QUIET),
)
case(
    "range.py",
    "A = 1\nB = 2\n«def f():\n    return A\ndef g():\n    return 0»\ndef h():\n    return B\n",
    ("A = 1", "A = 3", CONSTANT),
    ("B = 2", "B = 3", QUIET),
    ("def h", "def g", DEAD),
)
case(
    "fields.py",
    "MOST = 9\nSTEP = 1\n«class Pay:\n    cents: int = 0\n    note = Text(MOST)\n    def f(self):\n        x = STEP\n",
    ("int", "float", FIELDS),
    ("= 0", "= 1", FIELDS),
    ("MOST = 9", "MOST = 8", CONSTANT),
    ("STEP = 1", "STEP = 2", QUIET),
    ("x = STEP", "x = 2", QUIET),
    ("= 0", "= 0  # why", QUIET),
    ("= 0", "= (0", QUIET),
    ("cents: int = 0\n    note = Text(MOST)", "note = Text(MOST)\n    cents: int = 0", QUIET),
)
case("enum.py", "«class E(Enum):\n    A = auto()\n    B = auto()\n", ("A = auto()\n    B", "B = auto()\n    A", FIELDS))
case("data.py", "@dataclass\n«class E:\n    a: int\n    b: int\n", ("a: int\n    b", "b: int\n    a", FIELDS))
case(
    "dead.py",
    "def charge():\n    check()\n    for one in all:\n        «send(one)\n\ndef refund():\n    charge()\n# end\n",
    ("check()", "return", DEAD),
    ("«", "continue\n        «", DEAD),
    ("«", "raise Stop\n        «", DEAD),
    ("check()", "if done:\n        return", QUIET),
    ("check()", "if done\n        return", QUIET),
    ("# end", "def charge():\n    charge()", DEAD),
    ("# end", "charge = None", DEAD),
    ("# end", "charge = cache(charge)", QUIET),
    ("# end", "old = charge\ndef charge():\n    old()", QUIET),
    ("# end", "if windows:\n    def charge():\n        pass", QUIET),
    ("# end", "@overload\ndef charge(): ...", QUIET),
    ("# end", "@charge.setter\ndef charge(): ...", QUIET),
    ("# end", "class Other:\n    def charge(self): ...", QUIET),
    ("# end", "def charge(", QUIET),
)
case("never.py", "if ready:\n    «send()\nelse:\n    wait()\n", ("ready", "False", DEAD), ("ready", "True", QUIET))
case(
    "pay.js",
    "import {FEE} from './fees.js';\nimport rates from './rates';\nconst {TAX} = require('./tax');\n"
    "const LIMIT = 3, key = 1;\n"
    "function charge() {\n«send({LIMIT, key: FEE}, TAX, rates.low);\n}\n// end\n"
    "--- fees.js\nexport const FEE = 'a';\n--- tax.js\nexports.TAX = 7;\n--- rates.js\nexport default {low: 8};\n",
    ("= 3", "= 4", CONSTANT),
    ("'a'", "'b'", CONSTANT),
    ("= 7", "= 70", CONSTANT),
    ("low: 8", "low: 9", CONSTANT),
    ("'a'", '"a"', QUIET),
    ("low: 8", "low: 8, high: 9", QUIET),
    ("key = 1", "key = 2", QUIET),
    above("return;"),
    above("if (done) return;", QUIET),
    above("if (done) { return;", QUIET),
    ("// end", "export {charge};\nfunction charge() {}", DEAD),
)
case("bag.js", "const tools = {trim, pad};\n«tools.trim(text);\n", ("pad", "pad, wrap", QUIET))
case(
    "Pay.vue",
    "<script>\nconst LIMIT = 3;\n«send(LIMIT);\n</script>\n<p>1</p>\n",
    ("3", "4", CONSTANT),
    ("1", "2", QUIET),
)
case("hoisted.js", "function f() {\ng();\n«function g() {}\n}\n", above("return;", QUIET))
case(
    "class.js",
    "«class Pay {\n  cents = 0;\n  run = () => 1;\n  get total() { return 2; }\n}\n",
    ("= 0", "= 5", FIELDS),
    ("=> 1", "=> 5", QUIET),
    ("return 2", "return 5", QUIET),
)
case(
    "accessors.js",
    "class Pay {\n  «get total() { return 2; }\n  // end\n}\n",
    ("// end", "set total(x) {}", QUIET),
    ("// end", "static total() {}", QUIET),
    ("// end", "get total() {}", DEAD),
)
case(
    "pay.ts",
    "const LIMIT = [3];\nenum Kind { A, B }\n«function charge(a: string): void { send(LIMIT, Kind.B); }\n// end\n",
    ("[3]", "[4]", CONSTANT),
    ("A, B", "A, C, B", CONSTANT),
    ("A, B", "A, B, C", QUIET),
    ("LIMIT = [3]", "LIMIT: readonly number[] = [3] as const", QUIET),
    ("// end", "function charge(a: number): void;", QUIET),
)
case(
    "types.ts",
    "«interface Pay {\n  cents: number;\n  note?: string;\n}\n",
    ("number", "bigint", FIELDS),
    ("note?", "note", FIELDS),
    ("cents: number;\n  note?: string;", "note?: string,\n  cents: number,", QUIET),
)
case("enum.tsx", "«enum E {\n  A = 1,\n  B,\n  C,\n}\n", ("= 1", "= 2", FIELDS), ("B,\n  C", "C,\n  B", FIELDS))
case(
    "pay.c",
    '#include "limits.h"\n#define BASE 2\n#define LIMIT (BASE * 3)\nstatic const char *const name = "a";\n'
    "void charge(void) {\n«send(LIMIT, name, DAILY, LATE);\ndone();\n}\n"
    "--- include/limits.h\n#define DAILY 7\nenum state { OPEN = 1, LATE };\n",
    ("* 3", "* 4", CONSTANT),
    ("BASE 2", "BASE 4", CONSTANT),
    ('"a"', '"b"', CONSTANT),
    ("DAILY 7", "DAILY 8", CONSTANT),
    ("OPEN = 1", "OPEN = 2", CONSTANT),
    ("(BASE * 3)", "  (BASE*3) /* why */", QUIET),
    ("(BASE * 3)", "(BASE * 3) // why", QUIET),
    ("«send(LIMIT, name, DAILY, LATE);", "#if 0\n«send(LIMIT, name, DAILY, LATE);\n#endif", DEAD),
    ("«send(LIMIT, name, DAILY, LATE);", "#if 0\nold();\n#else\n«send(LIMIT, name, DAILY, LATE);\n#endif", QUIET),
    ("«send(LIMIT, name, DAILY, LATE);", "#ifdef A\n«send(LIMIT, name, DAILY, LATE);\n#endif", QUIET),
    above("#if 0", QUIET),
    above("return;"),
    above("goto out;\nagain:", QUIET),
    above("#ifdef A\nreturn;\n#endif", QUIET),
)
case(
    "struct.c",
    "«struct pay {\n  long cents;\n  int kind;\n};\n",
    ("long", "float", FIELDS),
    ("long cents;\n  int kind;", "int kind;\n  long cents;", FIELDS),
    ("kind;", "kind; /* why */", QUIET),
)
case("member.c", "enum e {\n  A,\n  «B,\n  C\n};\n", ("A,", "A,\n  Z,", CONSTANT), ("C\n", "C, D\n", QUIET))
case(
    "pay.cpp",
    "namespace shop {\nconstexpr int kLimit = 3;\nclass Pay {\n  static const int kFee = 1;\n  void charge() {\n"
    "«send(kLimit, kFee);\n  }\n  // end\n};\n}\n",
    ("= 3", "= 4", CONSTANT),
    ("= 1", "= 4", CONSTANT),
    above("throw Stop();"),
    ("// end", "void charge(int cents) {}", QUIET),
)
case(
    "Pay.cs",
    "class Pay {\n  const int Limit = 3;\n  void Charge() {\n«Send(Limit, Fees.Flat);\n  }\n}\n"
    "--- Fees.cs\nstatic class Fees { public static readonly int Flat = 7; }\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    ("= 3", "= /* why */ 3", QUIET),
    above("return;"),
    above("#if DEBUG\nreturn;\n#endif", QUIET),
    ("«Send(Limit, Fees.Flat);", "#if false\n«Send(Limit, Fees.Flat);\n#endif", DEAD),
)
case(
    "Fields.cs",
    "«class Pay {\n  [Key] public long Cents { get; set; }\n  int Total { get { return 1; } }\n}\n",
    ("[Key] ", "", FIELDS),
    ("return 1", "return 2", QUIET),
)
case(
    "pay/pay.go",
    'package pay\n\nimport "example.com/shop/fees"\n\nconst (\n\tOpen = iota\n\tLate\n)\n\n'
    "func charge() {\n\tconst own = 5\n«send(Late, limit, fees.Flat, own)\n}\n"
    "--- pay/limits.go\npackage pay\n\nconst limit = 3\n--- fees/all.go\npackage fees\n\nvar Flat = 7\n"
    "--- other/limits.go\npackage other\n\nconst limit = 9\n--- go.mod\nmodule example.com/shop\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    ("= 5", "= 4", CONSTANT),
    ("\tLate\n", "\tPaid\n\tLate\n", CONSTANT),
    ("\tLate\n", "\tLate\n\tPaid\n", QUIET),
    ("= 9", "= 4", QUIET),
    ("limit = 3", "limit int = 3", QUIET),
    ("pay/limits.go", "pay/moved.go", QUIET),
    ("limits.go\npackage pay\n\nconst limit = 3", "moved.go\npackage pay\n\nconst limit = 4", CONSTANT),
    above("return"),
    above("if done { return }", QUIET),
)
case(
    "struct.go",
    'package pay\n\n«type Pay struct {\n\tCents int64 `json:"cents"`\n\tNote string\n}\n',
    ('"cents"', '"amount"', FIELDS),
    ("\tNote string", "\tNote string\n\tsync.Mutex", FIELDS),
    ("Note string", "Note  string // why", QUIET),
)
case(
    "shop/Pay.java",
    "package shop;\nimport static fees.Fees.FLAT;\nclass Pay {\n  static final int LIMIT = 3;\n  int count = 0;\n"
    "  void charge() {\n«send(LIMIT, FLAT, Rates.LOW, count);\n  }\n  // end\n}\n"
    "--- fees/Fees.java\npackage fees;\nclass Fees { static final int FLAT = 7; }\n"
    "--- shop/Rates.java\npackage shop;\ninterface Rates { int LOW = 8; }\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    ("= 8", "= 4", CONSTANT),
    ("= 0", "= 4", QUIET),
    above("if (true) return;"),
    ("// end", "void charge(int cents) {}", QUIET),
)
case("E.java", "«enum E {\n  A(1),\n  B(2);\n}\n", ("(1)", "(3)", FIELDS), ("A(1),\n  B(2)", "B(2),\n  A(1)", FIELDS))
case(
    "pay.kt",
    "const val LIMIT = 3\nfun charge() {\n«send(LIMIT)\n}\n",
    ("= 3", "= 4", CONSTANT),
    ("LIMIT = 3", "LIMIT: Int = 3", QUIET),
    above("throw Stop()"),
)
case(
    "fields.kt",
    "«class Pay {\n  val cents: Long = 0\n  val total: Int\n    get() = 1\n}\n",
    ("Long", "Int", FIELDS),
    ("= 1", "= 2", QUIET),
)
case(
    "src/pay.rs",
    "use crate::fees::FLAT;\nconst LIMIT: u8 = 3;\nfn charge() {\n«send!(LIMIT, FLAT);\n}\n"
    "--- src/fees.rs\npub const FLAT: u8 = 7;\n--- src/lib.rs\nmod fees;\nmod pay;\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    above("return;"),
    above("#[cfg(windows)]\nreturn;", QUIET),
)
case(
    "struct.rs",
    '«struct Pay {\n    #[serde(rename = "c")]\n    cents: i64,\n}\n',
    ('"c"', '"d"', FIELDS),
    ("i64", "f64", FIELDS),
    ("    cents", "    /// Why.\n    cents", QUIET),
)
case(
    "pay.scala",
    "object Pay {\n  val Limit = 3\n  def charge() = {\n«send(Limit)\n  }\n}\n",
    ("= 3", "= 4", CONSTANT),
    ("Limit = 3", "Limit: Int = 3", QUIET),
    above("throw Stop"),
)
case("fields.scala", "«class Pay {\n  var cents: Long = 0\n}\n", ("Long", "Int", FIELDS))
case(
    "pay.swift",
    "let limit = 3\nfunc charge() {\ncheck()\n«send(limit)\n}\n",
    ("= 3", "= 4", CONSTANT),
    ("limit = 3", "limit: Int = 3", QUIET),
    above("throw Stop()"),
    ("«send(limit)", "#if false\n«send(limit)\n#endif", DEAD),
    above("#if DEBUG\nthrow Stop()\n#endif", QUIET),
)
case(
    "fields.swift",
    "«struct Pay {\n  var cents: Int = 0\n  var total: Int { 1 }\n}\n",
    ("= 0", "= 2", FIELDS),
    ("{ 1 }", "{ 2 }", QUIET),
)
case(
    "pay.zig",
    'const fees = @import("fees.zig");\nconst limit = 3;\nfn charge() void {\n«send(limit, fees.flat);\n}\n'
    "--- fees.zig\npub const flat = 7;\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    ("limit = 3", "limit: u8 = 3", QUIET),
    above("return;"),
)
case("fields.zig", "«const Pay = struct {\n    cents: i64 = 0,\n};\n", ("i64", "f64", FIELDS))
case(
    "pay.php",
    "<?php\nrequire_once __DIR__ . '/fees.php';\nclass Pay {\n  const LIMIT = 3;\n  function charge() {\n"
    "«send(self::LIMIT, 'a' . FLAT);\n  }\n}\n--- fees.php\n<?php\ndefine('FLAT', 7);\n",
    ("= 3", "= 4", CONSTANT),
    (", 7", ", 4", CONSTANT),
    ("const LIMIT", "public const LIMIT", QUIET),
    above("return;"),
)
case("fields.php", "<?php\n«class Pay {\n  public int $cents = 0;\n}\n", ("int", "float", FIELDS))
case(
    "pay.rb",
    "require_relative 'fees'\nclass Pay\n  LIMIT = 3\n  def charge\n«send(LIMIT, Fees::FLAT)\n  end\n  # end\nend\n"
    "--- fees.rb\nmodule Fees\n  FLAT = 7\nend\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    above("return"),
    above("return if done", QUIET),
    above("raise Stop\nrescue", QUIET),
    ("# end", "def charge; end", DEAD),
    ("# end", "def self.charge; end", QUIET),
    ("# end", "alias_method :old, :charge\n  def charge; end", QUIET),
)
case("fields.rb", "«class Pay\n  attr_reader :cents\n  def f; end\nend\n", ("attr_reader", "attr_accessor", FIELDS))
case(
    "pay.lua",
    'local fees = require("fees")\nlocal LIMIT = 3\nfunction charge()\n«send(LIMIT, fees.FLAT)\nend\n-- end\n'
    "--- fees.lua\nlocal M = {}\nM.FLAT = 7\nreturn M\n",
    ("= 3", "= 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    above("do return end"),
    above("if done then return end", QUIET),
    ("-- end", "function charge() end", DEAD),
)
case(
    "pay.sh",
    'source "$(dirname "$0")/fees.sh"\nLIMIT=3\ncharge() {\n«send "$LIMIT" ${FLAT}\n}\n# end\n--- fees.sh\nFLAT=7\n',
    ("=3", "=4", CONSTANT),
    ("=7", "=4", CONSTANT),
    ("LIMIT=3", "readonly LIMIT=3", QUIET),
    above("return 0"),
    above("done_yet && return 0", QUIET),
    ("# end", "charge() { :; }", DEAD),
    ("# end", "charge\ncharge() { :; }", QUIET),
)
case("never.sh", "if ready; then\n«send\nelse\nwait\nfi\n", ("ready", "false", DEAD), ("wait", "exit", QUIET))
case(
    "pay.pl",
    "use constant LIMIT => 3;\nmy $FEE = 7;\nsub charge {\n«deliver(LIMIT, $FEE);\n}\n# end\n",
    ("=> 3", "=> 4", CONSTANT),
    ("= 7", "= 4", CONSTANT),
    above("return 1;"),
    above("return 1 if $done;", QUIET),
    ("# end", "sub charge { return 1; }", DEAD),
    ("# end", "package Other;\nsub charge { return 1; }", QUIET),
)
case(
    "pay.r",
    "LIMIT <- 3\ncharge <- function() {\n«send(LIMIT)\n}\n# end\n",
    ("<- 3", "<- 4", CONSTANT),
    ("<- 3", "= 3", QUIET),
    above("return(1)"),
    ("# end", "charge <- function() 1", DEAD),
)
case(
    "pay.jl",
    "const LIMIT = 3\nfunction charge(x::Int)\n«send(LIMIT)\nend\n# end\n",
    ("= 3", "= 4", CONSTANT),
    above("return 1"),
    ("# end", "charge(x::Int) = 1", DEAD),
    ("# end", "charge(x::String) = 1", QUIET),
)
case(
    "pay.ex",
    "defmodule Pay do\n  @limit 3\n  def charge do\n«send(@limit)\n  end\n  # end\nend\n",
    ("t 3", "t 4", CONSTANT),
    above('raise "stop"'),
    ("# end", "def charge, do: 1", QUIET),
)
case("fields.ex", "«defmodule Pay do\n  defstruct cents: 0\n  def f, do: 1\nend\n", (": 0", ": 2", FIELDS))
case(
    "pay.erl",
    '-include("fees.hrl").\n-define(LIMIT, 3).\ncharge() ->\n«send(?LIMIT, ?FLAT).\n--- fees.hrl\n-define(FLAT, 7).\n',
    (", 3", ", 4", CONSTANT),
    (", 7", ", 4", CONSTANT),
    (", 3", ",3", QUIET),
    above("throw(stop),"),
)
case(
    "pay.hs",
    "limit = 3\n«charge x = send limit\n",
    ("= 3", "= 4", CONSTANT),
    ("limit = 3", "limit :: Int\nlimit = 3", QUIET),
)
case("pay.ml", "let limit = 3\n«let charge x = send limit\n", ("= 3", "= 4", CONSTANT), ("= 3", ": int = 3", QUIET))
case(
    "pay.sql",
    "«CREATE TABLE pay (\n  id int,\n  cents bigint not null,\n  PRIMARY KEY (id)\n);\n",
    ("bigint not null", "real", FIELDS),
    ("KEY (id)", "KEY (cents)", FIELDS),
    ("id int,\n  cents bigint not null", "cents bigint not null,\n  id int", FIELDS),
    ("bigint not null", "BIGINT NOT NULL -- why\n", QUIET),
)
case(
    "view.sql",
    "«CREATE OR REPLACE VIEW due AS SELECT 1;\n-- end\n",
    ("-- end", "CREATE OR REPLACE VIEW due AS SELECT 2;", DEAD),
    ("-- end", "CREATE OR REPLACE VIEW paid AS SELECT 2;", QUIET),
)
case(
    "Makefile",
    "FLAGS = -O2\n«build: a.c\n\tcc $(FLAGS) a.c\n\n# end\n",
    ("-O2", "-O3", CONSTANT),
    ("# end", "build:\n\ttrue", DEAD),
    ("# end", "build: b.c", QUIET),
)
case(
    "pay.css",
    ":root {\n  --gap: 3px;\n  --other: 1px;\n}\n«a { margin: var(--gap); }\n",
    ("3px", "4px", CONSTANT),
    ("1px", "4px", QUIET),
)
case("Dockerfile", "ARG TAG=3\nARG OTHER=1\n«FROM base:${TAG}\n", ("=3", "=4", CONSTANT), ("=1", "=4", QUIET))
case(
    "pay.tf",
    'locals {\n  size = 3\n  other = 1\n}\nvariable "zone" {\n  default = "a"\n}\n'
    'resource "disk" "d" {\n  «name = [local.size, var.zone]\n}\n',
    ("= 3", "= 4", CONSTANT),
    ('"a"', '"b"', CONSTANT),
    ("= 1", "= 4", QUIET),
)
case(
    "pay.yaml",
    "base: &base\n  tries: 3\nother: 1\n«job: *base\n# end\n",
    (": 3", ": 4", CONSTANT),
    (": 1", ": 4", QUIET),
    ("# end", "job: 2", DEAD),
)
case("pay.json", '{\n«"tries": 3,\n"wait": {"a": 1}\n}\n', ('"wait"', '"tries"', DEAD), ('"a"', '"tries"', QUIET))

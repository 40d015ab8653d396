"""Pages that are wrong on purpose, to show that each check can fail."""

# Each page has one fault, which must be reported with these words.
FAULTY_PAGES = {
    "    gimlet check examples/philosophers.pml": "exits 1, not 0",
    "    gimlet check examples/peterson.pml --memory lots | cat": "exits 2, not 0",
    "    $ gimlet check examples/peterson.fts --property mutex\n    mutex: holds (21 states, ...)": "prints",
    "    $ gimlet check examples/peterson.pml\n    safety: holds (...)": "prints",
    "It shows only some lines of its output.\n\n    $ gimlet check examples/peterson.pml\n    violated": "prints",
    "    make": "neither run nor listed",
    "```promela\ninit { undeclared++ }\n```": "does not compile",
    "```c\n#include <gimlet.h>\nint f(void) { return gimlet_absent(); }\n```": "does not compile",
    "```lisp\n()\n```": "neither checked nor listed",
    "[a](absent.md)": "no such file",
    "[a](cli.md#absent)": "no such heading",
    "`scripts/absent`": "no such path",
    "    cargo test --test absent": "no such test",
    "`--absent`": "no such option",
    "`gimlet replay m.pml t --fair`": "no such option",
    "`--engine guess`": "no such value",
    "| option | default |\n| --- | --- |\n| `--max-errors N` | 2 |": "the default is 1",
}

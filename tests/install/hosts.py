"""The library's output must not depend on the locale, the rounding mode or flushing to zero."""

import sys
import tempfile
from pathlib import Path

from common import BIN, check_digests_agree, digest, run
from modules import make_modules

if not Path("/usr/share/i18n/locales/tr_TR").exists():
    print("left out: the test in a Turkish locale, which needs Debian's package 'locales'")
    sys.exit(77)

with tempfile.TemporaryDirectory() as temporary:
    folder = Path(temporary)
    modules = make_modules(folder / "modules", everything="--everything" in sys.argv)
    usual = digest([BIN / "gcnc-digest"], modules)
    refused = [line for line in usual[0] if "refused" in line and ("/deep-" in line or
                                                                   "/floats" in line)]
    assert not refused, refused

    # It has a decimal comma, and its capital of "i" is not "I".
    run("localedef", "--inputfile=tr_TR", "--charmap=ISO-8859-9", folder / "tr_TR")
    unusual = digest([BIN / "gcnc-digest", "--unusual"], modules,
                     env={"LOCPATH": temporary, "LC_ALL": "tr_TR"})
    check_digests_agree("Turkish, rounding down", usual, unusual)

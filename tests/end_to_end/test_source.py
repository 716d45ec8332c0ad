"""What neither the compiler nor the linker reports."""

import re
from collections import Counter

from harness import ROOT

ANONYMOUS = re.compile(r"^namespace \{.*?^\}  // namespace$", re.MULTILINE | re.DOTALL)
TYPE = re.compile(r"^(?:struct|class|enum class) (?:alignas\(\w+\) )?(\w+) [:{f]", re.MULTILINE)


def test_no_two_types_have_one_name() -> None:
    """The linker would keep the code of `vector<Name>` for one of them, and use it for both."""
    names = Counter(
        name
        for folder in ("app", "probes", "kernels", "lib", "tests")
        for file in (ROOT / folder).rglob("*.[ch]pp")
        for name in TYPE.findall(ANONYMOUS.sub("", file.read_text()))
    )
    assert names["Report"] == 1
    assert [name for name, count in names.items() if count > 1] == []

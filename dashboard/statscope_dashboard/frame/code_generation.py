"""Writing the Python that reproduces a view. Every value goes in through ``repr``."""

from typing import Any

import numpy as np
import pandas as pd

LINE_LENGTH = 88
_IMPORTS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "statscope.": "import statscope",
    "statscope_data.": "import statscope_data",
}


class Code(str):
    """An expression to pass to `format_call` as it stands, such as a variable's name."""

    def __repr__(self) -> str:
        return str(self)


def format_call(function: str, /, *arguments: Any, **options: Any) -> Code:
    """``function(arguments, options)``, on one line if that fits. ``function`` may start "x = "."""
    parts = [
        *map(format_literal, arguments),
        *(f"{k}={format_literal(v)}" for k, v in options.items()),
    ]
    line = f"{function}({', '.join(parts)})"
    if len(line) <= LINE_LENGTH:
        return Code(line)
    return Code(f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")")


def format_literal(value: Any) -> str:
    """Source for a value, free of NumPy's types."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(format_literal, value))}]"
    return f"pd.{value!r}" if isinstance(value, pd.Timestamp) else repr(value)


def assemble_script(lines: list[str]) -> str:
    """The lines, after the imports that they need."""
    body = "\n".join(lines)
    imports = [statement for prefix, statement in _IMPORTS.items() if prefix in body]
    return "\n".join([*imports, "", body, "print(table)", ""])

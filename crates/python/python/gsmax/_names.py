"""The names of a model's sub-classes, which change only through `rename`."""

from typing import Any, NoReturn

import numpy as np


def refuse() -> NoReturn:
    raise ValueError('names_ cannot be set; use rename, as in model.rename({0: "shark"})')


class Names(np.ndarray[Any, Any]):
    """An array that says how to change it. A copy of it is an ordinary one."""

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            refuse()
        super().__setitem__(key, value)


def frozen(names: np.ndarray[Any, Any]) -> Names:
    view = names.view(Names)
    view.flags.writeable = False
    return view

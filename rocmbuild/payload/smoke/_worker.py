"""Run the test, and tell the supervisor each step through a pipe."""

import faulthandler
import json
import os
import traceback
from typing import Any, Callable, Tuple

from ._interface import NoGpuError, NotInstalledError, Tell, summary


def work(test: Callable[[Tell], Tuple[str, str]], pipe: int) -> None:
    faulthandler.enable()
    os.set_inheritable(pipe, False)

    def tell(**event: Any) -> None:
        os.write(pipe, json.dumps(event).encode() + b"\n")

    try:
        status, message = test(tell)
    except NotInstalledError as error:
        status, message = "absent", str(error)
    except NoGpuError as error:
        status, message = "no-gpu", str(error)
    except Exception as error:
        traceback.print_exc()
        status, message = "failed", summary(error)
    tell(status=status, message=message)

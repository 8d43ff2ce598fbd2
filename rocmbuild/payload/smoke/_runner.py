"""Run checks one by one, tell the supervisor of each, and sum up what went wrong."""

import traceback
from typing import Callable, List

from ._interface import Device, SkippedError, Tell, WrongResultError, summary


class Runner:
    def __init__(self, device: Device, tell: Tell) -> None:
        self._device = device
        self._tell = tell
        self._faults: List[str] = []
        self._raised = ""
        self.has_skipped = False

    def run(self, name: str, library: str, check: Callable[[], str]) -> None:
        # After an error the runtime fails every later call, which would blame the innocent.
        if self._raised:
            return
        self._tell(step=f"checking {name} ({library})")
        try:
            ok, detail = True, check()
        except SkippedError as reason:
            self.has_skipped = True
            self._tell(skip={"name": name, "library": library, "reason": str(reason)})
            return
        except WrongResultError as error:
            ok, detail = False, str(error)
            self._faults.append(f"{name} ({library})")
        except Exception as error:
            traceback.print_exc()
            self._raised = f"Checking {name} ({library}) raised {summary(error)}"
            return
        self._tell(check={"name": name, "library": library, "ok": ok, "detail": detail})

    def failure(self) -> str:
        """Return what has gone wrong so far, or an empty string."""
        if not self._faults:
            return self._raised
        where = self._device.gfx or self._device.device
        return f"Wrong results on {where} from {', '.join(self._faults)}. {self._raised}".rstrip()

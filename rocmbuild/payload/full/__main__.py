"""Run the job in the folder that the argument names."""

import sys
from pathlib import Path

from ._supervisor import supervise

supervise(Path(sys.argv[1]))

"""`python -m causal_robot_py` is `causal-robot`."""

import sys

from causal_robot_py.cli.main import main

sys.exit(main())

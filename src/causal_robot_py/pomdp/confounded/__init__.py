"""Planning where something unseen sways both the robot's choice and what comes of it.

A step is a structural causal model: a grid's (`grid_scm.py`) or a user's own (`scm.py`). Its twin
worlds give a table of `Outcomes`, from which `transitions.py` reads interventional, observational
or counterfactual transitions, and `problem.py` makes the models that the search takes.
"""

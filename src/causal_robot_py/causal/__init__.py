"""Structural causal models on Pyro: observe, intervene, imagine, and attribute.

    model = CausalModel(pyro_function)                       # model.py
    worlds = abduct(model, {"fell": True})                   # abduction.py
    worlds.expect("fell", do={"slip": 0.0})                  # worlds.py, effects.py
    responsibility(worlds, "fell", {"slip": [0.0]})          # attribution.py, changes.py

`loading.py` finds a model by name, and `questions.py` answers from plain data.
"""

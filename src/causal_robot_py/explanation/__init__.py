"""From the events of an episode to its causes, and from those to sentences.

answers.answer(episode, question)      # the entry point
evidence.py -> model.py -> hindsight.py -> causes.py -> outcome.py
"""

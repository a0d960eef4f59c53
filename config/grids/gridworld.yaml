# The Confounded GridWorld of Cannizzaro's thesis, section 4.3.
# S is the start, G a goal, # a wall, and m a cell in the magnet's field.
map: |
  G..
  m#.
  .#.
  S..
slip: 0.05
magnet:
  - {heading_error: -90, chance: 0.1, reflex: {RIGHT: 0.05, UP: 0.85, LEFT: 0.05, DOWN: 0.05}}
  - {heading_error: 0, chance: 0.8, reflex: {RIGHT: 0.45, UP: 0.05, LEFT: 0.45, DOWN: 0.05}}
  - {heading_error: 90, chance: 0.1, reflex: {RIGHT: 0.05, UP: 0.85, LEFT: 0.05, DOWN: 0.05}}
rewards: {step: -1, goal: 100, collision: -50}
steps: 15
discount: 0.95

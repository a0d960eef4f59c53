"""The operator's web page.

server.py serves page.py behind guard.py. Every open page shares one desk.py, and has panels of
its own: control_bar.py, live_panel.py, decision_panel.py, answers_panel.py and history_panel.py.
"""

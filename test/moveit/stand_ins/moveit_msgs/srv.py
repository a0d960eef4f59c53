from types import SimpleNamespace


class _Service:
    Request = SimpleNamespace


ApplyPlanningScene = GetMotionPlan = GetPlanningScene = GetStateValidity = _Service

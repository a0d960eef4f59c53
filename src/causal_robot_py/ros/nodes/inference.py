"""`inference`: predicts what a tower or a placement will do."""

from causal_robot.action import CausalQuery, PredictStability, SelectPlacement
from causal_robot_py.causal.loading import load_model
from causal_robot_py.causal.questions import query
from causal_robot_py.ros import convert
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.stacking.decide import decide
from causal_robot_py.stacking.one_block import one_block_model
from causal_robot_py.stacking.prediction import predict_stability
from causal_robot_py.stacking.warm_up import warm_up


class InferenceNode(SuiteNode):
    """Serves `predict_stability`, `select_placement` and `causal_query`."""

    SECTIONS = ("blocks", "noise", "rule", "policy", "model")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        own, side = self.settings.model, self.settings.blocks.size
        self._model = load_model(own) if own else one_block_model(side, self.settings.noise)
        warm_up(self.settings.policy)
        self.actions.serve(PredictStability, "predict_stability", self._predict)
        self.actions.serve(CausalQuery, "causal_query", self._query)
        self.actions.serve(SelectPlacement, "select_placement", self._select)

    def _predict(self, goal: Goal) -> None:
        prediction = predict_stability(
            convert.to_scene(goal.request.scene),
            self.settings.noise,
            base=convert.optional_id(goal.request.base),
            seed=goal.request.seed,
        )
        goal.result.p_stable = float(prediction.p_stable)
        goal.result.standard_error = float(prediction.standard_error)

    def _select(self, goal: Goal) -> None:
        decision = decide(convert.to_request(goal.request), self.settings)
        goal.result.decision = convert.decision_msg(decision)

    def _query(self, goal: Goal) -> None:
        request = goal.request
        estimate = query(
            self._model,
            request.target,
            convert.to_quantities(request.evidence),
            convert.to_quantities(request.interventions),
            counterfactual=request.counterfactual,
            samples=request.samples,
            seed=request.seed,
        )
        goal.result.value = float(estimate.value)
        goal.result.standard_error = float(estimate.standard_error)

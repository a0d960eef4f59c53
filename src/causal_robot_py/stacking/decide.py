"""From a request to a decision, under any policy."""

from causal_robot_py.core.decision import Decision, PlacementRequest
from causal_robot_py.files.settings import Settings
from causal_robot_py.stacking.placement import assess_placement, select_placement
from causal_robot_py.stacking.sequential.policy import plan_placement

_DEFAULTS = Settings()


def decide(request: PlacementRequest, settings: Settings = _DEFAULTS) -> Decision:
    """Place the block, look again or stop. The same request always gives the same decision.

        decision = decide(PlacementRequest(scene=scene, block=1, remaining=(2, 3), policy="despot"))
        decision.accepted, decision.look_again, decision.pose

    `settings` has the policy, noise and rule for a request that leaves them out.
    """
    scene, block = request.scene, request.scene.block(request.block)
    noise, rule = request.noise or settings.noise, request.rule or settings.rule
    base, seed = request.base, request.seed
    if request.position:
        return assess_placement(
            scene, block, request.position, noise, base=base, rule=rule, seed=seed
        )
    policy = request.policy or settings.policy
    if policy == "despot":
        return plan_placement(request, noise, rule)
    return select_placement(
        scene,
        block,
        noise,
        base=base,
        rule=rule,
        policy=policy,
        seed=seed,
        unreachable=request.unreachable,
    )

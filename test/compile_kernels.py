"""Fills Numba's cache, so that the tests' many processes do not each compile the same kernels."""

from concurrent.futures import ProcessPoolExecutor

from causal_robot_py.files.settings import Settings


def compile_reasoning():
    from causal_robot_py.pomdp.loading import load_problem
    from causal_robot_py.pomdp.planner import Planner
    from causal_robot_py.stacking.warm_up import warm_up

    warm_up("despot")
    own = Settings().planner
    Planner(load_problem(own.model, own.transitions, None).model)


def compile_perception():
    from causal_robot_py.perception.warm_up import warm_up

    warm_up(Settings().blocks.dictionary)


def compile_motion():
    from causal_robot_py.motion.inverse_kinematics import warm_up

    warm_up()


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for job in list(map(pool.submit, (compile_reasoning, compile_perception, compile_motion))):
            job.result()

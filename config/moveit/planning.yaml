# MoveIt's parameters for moveit_py, and for the embedded robot's move_group.
# There is no kinematics plugin, adapter or controller: MoveIt only finds paths and collisions.
ompl:
  planning_plugins: [ompl_interface/OMPLPlanner]
  planner_configs:
    RRTConnect: {type: "geometric::RRTConnect"}

# These go under the name of the robot's planning group.
group:
  planner_configs: [RRTConnect]
  default_planner_config: RRTConnect
  longest_valid_segment_fraction: 0.005

move_group:
  use_sim_time: true
  planning_pipelines: [ompl]
  default_planning_pipeline: ompl
  allow_trajectory_execution: false
  publish_robot_description_semantic: true

moveit_py:
  planning_pipelines:
    pipeline_names: [ompl]
  request:
    plan_request_params:
      planning_pipeline: ompl
      planner_id: RRTConnect
      planning_attempts: 1
      planning_time: 1.0
      max_velocity_scaling_factor: 1.0
      max_acceleration_scaling_factor: 1.0

# PAL Robotics TIAGo with the PAL gripper. docs/robots.md describes each key.
format_version: 1
urdf: tiago.urdf
frame: base_footprint
joint_states: /joint_states
# A std_msgs/Bool that is true while the run-stop is pressed.
run_stop: /power/is_emergency

camera:
  image: /head_front_camera/rgb/image_raw
  info: /head_front_camera/rgb/camera_info
  rectified: false
  # Only the simulator reads these; on a robot they come with each image.
  frame: head_front_camera_rgb_optical_frame
  resolution: [640, 480]
  field_of_view: 1.0996

controllers:
  /torso_controller: [torso_lift_joint]
  /arm_controller: [arm_1_joint, arm_2_joint, arm_3_joint, arm_4_joint, arm_5_joint, arm_6_joint, arm_7_joint]
  /head_controller: [head_1_joint, head_2_joint]
  /gripper_controller: [gripper_left_finger_joint, gripper_right_finger_joint]

arm:
  joints: [torso_lift_joint, arm_1_joint, arm_2_joint, arm_3_joint, arm_4_joint, arm_5_joint, arm_6_joint, arm_7_joint]
  poses:
    stow: [0.15, 0.2, -1.34, -0.2, 1.94, -1.57, 1.37, 0.0]
    # Out to the right, clear of the camera's view of the table.
    ready: [0.22, 0.15, 0.95, -0.6, 1.9, 0.6, -0.9, 0.0]

head:
  joints: [head_1_joint, head_2_joint]

gripper:
  joints: [gripper_left_finger_joint, gripper_right_finger_joint]
  # The gap between the fingertips, at each of two or more joint positions.
  gaps: {0.001: 0.002, 0.044: 0.088}
  frame: gripper_grasping_frame
  # Where a held block's centre is. The hand approaches along its x axis and closes along its y.
  grip: {position: [0.085, 0.0, 0.0], orientation: [0.0, 0.0, 0.0, 1.0]}
  links: [gripper_left_finger_link, gripper_right_finger_link]
  # Angles of approach from the vertical, best first.
  pitches: [0.0, 0.5, 1.0]

# Links that are not neighbours, and whose simplified shapes overlap where the real ones do not.
touching_links:
  - [arm_5_link, arm_7_link]
  - [arm_1_link, arm_3_link]
  - [gripper_left_finger_link, gripper_right_finger_link]
  - [torso_lift_link, torso_fixed_link]
  - [torso_lift_link, head_2_link]

moveit:
  group: arm_torso
  package: tiago_moveit_config
  # Without the wrist's force sensor, this is config/srdf/tiago_pal-gripper.srdf.
  srdf: config/srdf/tiago_pal-gripper_schunk-ft.srdf
